// The forms of ispc 1.22 to 1.27: a C twin for each declaration with a reference.
#pragma once
#include <stdint.h>

#if !defined(__cplusplus)
#if defined(__STDC_VERSION__) && (__STDC_VERSION__ >= 199901L)
#include <stdbool.h>
#else
typedef int bool;
#endif
#endif

#ifdef __cplusplus
namespace ispc { /* namespace */
#endif // __cplusplus

#ifndef __ISPC_VECTOR_float3__
#define __ISPC_VECTOR_float3__
#ifdef _MSC_VER
__declspec( align(16) ) struct float3 { float v[3]; };
#else
struct float3 { float v[3]; } __attribute__ ((aligned(16)));
#endif
#endif

#ifndef __ISPC_ENUM_Side__
#define __ISPC_ENUM_Side__
enum Side {
    LEFT = -1,
    RIGHT = 1 
};
#endif

#ifndef __ISPC_STRUCT_Ray__
#define __ISPC_STRUCT_Ray__
struct Ray {
    struct float3  origin;
    enum Side side;
    const struct Scene * scene;

#if defined(__cplusplus)
    int32_t &hits;
#else
    int32_t *hits;
#endif // hits field
};
#endif

#if defined(__cplusplus) && (! defined(__ISPC_NO_EXTERN_C) || !__ISPC_NO_EXTERN_C )
extern "C" {
#endif // __cplusplus
#if defined(__cplusplus)
    extern bool cast(const struct Ray &ray, float3   * points, float m[][4], int32_t __anon_parameter_3);
#else
    extern bool cast(const struct Ray *ray, float3   * points, float m[][4], int32_t __anon_parameter_3);
#endif // cast function
    extern void reset();
#if defined(__cplusplus) && (! defined(__ISPC_NO_EXTERN_C) || !__ISPC_NO_EXTERN_C )
} /* end extern C */
#endif // __cplusplus

#ifdef __cplusplus
} /* namespace */
#endif // __cplusplus
