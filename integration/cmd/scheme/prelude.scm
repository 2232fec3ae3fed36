;;; The procedures that call others, and those too small to be worth writing in Go.
;;; None recurses, so that an error finds the program's frame close by.

;;; Control

(define (%apply-values consumer values) (apply consumer (%values->list values)))
(define (call-with-values producer consumer) (%apply-values consumer (producer)))

;; Each case is #(procedure least most).
(define (%case-lambda . cases)
  (lambda args
    (let next ((cases cases) (n (length args)))
      (cond ((null? cases) (error "case-lambda: no clause takes these arguments:" args))
            ((<= (vector-ref (car cases) 1) n (vector-ref (car cases) 2)) (apply (vector-ref (car cases) 0) args))
            (else (next (cdr cases) n))))))

(define %winds '()) ; (after . handlers) for each dynamic-wind in progress

(define (dynamic-wind before thunk after)
  (let ((winds (cons (cons after %handlers) %winds)))
    (before)
    (set! %winds winds)
    (let ((result (thunk)))
      (%unwind (cdr winds))
      result)))

(define (%unwind winds)
  (do () ((eq? %winds winds))
    (let ((wind (car %winds)))
      (set! %winds (cdr %winds))
      (set! %handlers (cdr wind))
      ((car wind)))))

(define (exit . status)
  (%unwind '())
  (%exit (if (null? status) #t (car status))))

;;; Exceptions. A where is the place to report if nothing handles one.

(define %handlers '()) ; procedures, and the marks of guards
(define %condition #f) ; on its way to a guard
(define %condition-where #f)

(define (%guard body clauses)
  (let* ((handlers %handlers) (winds %winds) (mark (%mark)))
    (if mark
        (begin
          (set! %handlers (cons mark handlers))
          (let ((result (body)))
            (set! %handlers handlers)
            result))
        (let ((condition %condition) (where %condition-where))
          (set! %condition #f)
          (%unwind winds)
          (set! %handlers handlers)
          (clauses condition where)))))

(define (with-exception-handler handler thunk)
  (unless (procedure? handler) (error "with-exception-handler: expected a procedure, got" handler))
  (set! %handlers (cons handler %handlers))
  (let ((result (thunk)))
    (set! %handlers (cdr %handlers))
    result))

;; This goes to the nearest guard. It makes no call and no object, so it works on
;; a full heap.
(define (%to-guard condition where)
  (do ((handlers %handlers (cdr handlers)))
      ((null? handlers) (%uncaught condition where))
    (when (pair? (car handlers))
      (set! %condition condition)
      (set! %condition-where where)
      (%escape (car handlers)))))

(define (%raise condition where continuable?)
  (let ((handlers %handlers))
    (when (or (null? handlers) (pair? (car handlers))) (%to-guard condition where))
    (set! %handlers (cdr handlers))
    (let ((result ((car handlers) condition)))
      (unless continuable?
        (%fail (%error "a handler returned from an exception that cannot continue:" (list condition)) where))
      (set! %handlers handlers)
      result)))

(define (%fail condition where) (%raise condition where #f))
(define (raise condition) (%fail condition (%where)))
(define (raise-continuable condition) (%raise condition (%where) #t))
(define (error message . irritants) (%fail (%error message irritants) (%where)))

;;; Lists

(define (%all-pairs? lists)
  (do ((lists lists (cdr lists)))
      ((or (null? lists) (not (pair? (car lists)))) (null? lists))))

(define (%map f list)
  (do ((list list (cdr list)) (results '() (cons (f (car list)) results)))
      ((null? list) (%turn! results '()))))

(define (map f list . lists)
  (if (null? lists)
      (%map f list)
      (do ((lists (cons list lists) (%map cdr lists))
           (results '() (cons (apply f (%map car lists)) results)))
          ((not (%all-pairs? lists)) (%turn! results '())))))

(define (for-each f list . lists)
  (if (null? lists)
      (do ((list list (cdr list))) ((null? list)) (f (car list)))
      (do ((lists (cons list lists) (%map cdr lists)))
          ((not (%all-pairs? lists)))
        (apply f (%map car lists)))))

(define (member x list . same?)
  (if (null? same?)
      (%member x list)
      (do ((list list (cdr list)))
          ((or (null? list) ((car same?) x (car list))) (and (pair? list) list)))))

(define (assoc x list . same?)
  (if (null? same?)
      (%assoc x list)
      (cond ((member x list (lambda (x entry) ((car same?) x (car entry)))) => car)
            (else #f))))

(define (list-ref list k) (car (list-tail list k)))
(define (list-set! list k x) (set-car! (list-tail list k) x))
(define (make-list k . fill) (vector->list (apply make-vector k fill)))
(define (list-copy list)
  (do ((list list (cdr list)) (copy '() (cons (car list) copy)))
      ((not (pair? list)) (%turn! copy list))))

;;; Vectors, strings and symbols

(define (vector-map f . vectors) (list->vector (apply map f (%map vector->list vectors))))
(define (vector-for-each f . vectors) (apply for-each f (%map vector->list vectors)))
(define (vector-append . vectors) (list->vector (apply append (%map vector->list vectors))))
(define (vector->string . args) (list->string (apply vector->list args)))
(define (string->vector . args) (list->vector (apply string->list args)))
(define (string . chars) (list->string chars))
(define (string-map f . strings) (list->string (apply map f (%map string->list strings))))
(define (string-for-each f . strings) (apply for-each f (%map string->list strings)))
(define (symbol=? . symbols) (apply string=? (%map symbol->string symbols)))
(define (digit-value c) (string->number (string c)))

;;; Numbers

(define (%fold f result list)
  (do ((list list (cdr list)) (result result (f result (car list))))
      ((null? list) result)))

(define (%like x y) (if (exact? y) x (inexact x)))
(define (min x . rest) (%fold (lambda (x y) (if (< y x) (%like y x) (%like x y))) x rest))
(define (max x . rest) (%fold (lambda (x y) (if (> y x) (%like y x) (%like x y))) x rest))
(define (abs x) (if (positive? x) x (- 0 x)))
(define (square x) (* x x))
(define (gcd . xs) (%fold (lambda (x y) (do ((x x y) (y y (remainder x y))) ((zero? y) (abs x)))) 0 xs))
(define (lcm . xs) (%fold (lambda (x y) (if (zero? y) y (abs (* x (quotient y (gcd x y)))))) 1 xs))
(define (floor/ x y) (values (floor-quotient x y) (modulo x y)))
(define (truncate/ x y) (values (quotient x y) (remainder x y)))
(define (log x . base) (if (null? base) (%log x) (/ (%log x) (%log (car base)))))
(define exact->inexact inexact)
(define inexact->exact exact)

;;; Guardians and weak hash tables

(define (make-guardian)
  (let ((queue (%queue)))
    (case-lambda
      (() (%poll queue))
      ((object) (%watch queue object object))
      ((object representative) (%watch queue object representative)))))

(define %absent (list #f))
(define (hash-table-contains? table key) (not (eq? (hash-table-ref/default table key %absent) %absent)))
(define (hash-table-keys table) (%map car (hash-table->alist table)))
(define (hash-table-values table) (%map cdr (hash-table->alist table)))
(define (hash-table-update!/default table key f default)
  (hash-table-set! table key (f (hash-table-ref/default table key default))))

(define (hash-table-ref table key . fail)
  (let ((found (hash-table-ref/default table key %absent)))
    (cond ((not (eq? found %absent)) found)
          ((pair? fail) ((car fail)))
          (else (error "hash-table-ref: no such key:" key)))))
