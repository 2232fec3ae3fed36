;;; In the style of gcbench: short-lived trees of many sizes, built from the root
;;; down (old objects point to new) and from the leaves up, beside long-lived data.
(import (scheme base) (scheme write))

(define-record-type node (make-node left right) node?
  (left left set-left!) (right right set-right!) (i node-i) (j node-j))

(define (leaf) (make-node #f #f))
(define (nodes depth) (- (expt 2 (+ depth 1)) 1))

(define (populate! node depth)
  (when (> depth 0)
    (set-left! node (leaf))
    (set-right! node (leaf))
    (populate! (left node) (- depth 1))
    (populate! (right node) (- depth 1)))
  node)

(define (build depth)
  (if (= depth 0) (leaf) (make-node (build (- depth 1)) (build (- depth 1)))))

(define (count node) (if node (+ 1 (count (left node)) (count (right node))) 0))

(define (report . items) (for-each display items) (newline))

(define depth (size 3 11 16))
(report "stretch: " (count (build (+ depth 2))))
(define old-tree (populate! (leaf) depth))
(define old-numbers (make-vector (* 4 (nodes depth)) 0.0))
(do ((i 0 (+ i 1))) ((>= (* 2 i) (vector-length old-numbers)))
  (vector-set! old-numbers i (/ 1.0 (+ i 1))))

(do ((d 2 (+ d 2))) ((> d depth))
  (do ((rounds (quotient (* 2 (nodes (+ depth 2))) (nodes d)) (- rounds 1))
       (down #f (populate! (leaf) d))
       (up #f (build d)))
      ((= rounds 0) (report "depth " d ": " (count down) " " (count up)))))

(report "kept: " (count old-tree) " " (vector-ref old-numbers 7))
