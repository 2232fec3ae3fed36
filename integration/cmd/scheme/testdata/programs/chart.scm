;;; In the style of earley: a chart parser on an ambiguous grammar, which then builds
;;; every parse tree. A sum of n terms has Catalan(n - 1) of them.
(import (scheme base) (scheme write))

(define grammar '((sum sum + sum) (sum term) (term x) (term < sum >)))

;; An item is a rule that has been matched from origin up to rest. Each of its ways
;; pairs the item one symbol earlier with the token or the item that extended it.
(define-record-type item (make-item rule rest origin ways) item?
  (rule rule) (rest rest) (origin origin) (ways ways set-ways!))

(define (parse tokens)
  (define n (vector-length tokens))
  (define chart (make-vector (+ n 1) '()))

  (define (add! k r remaining from way)
    (let find ((items (vector-ref chart k)))
      (cond ((null? items)
             (let ((new (make-item r remaining from (if way (list way) '()))))
               (vector-set! chart k (cons new (vector-ref chart k)))
               (if (null? remaining) (complete! k new) (predict! k (car remaining)))))
            ((and (eq? (rest (car items)) remaining) (eq? (rule (car items)) r) (= (origin (car items)) from))
             (when way (set-ways! (car items) (cons way (ways (car items))))))
            (else (find (cdr items))))))

  (define (predict! k symbol)
    (for-each (lambda (r) (when (eq? (car r) symbol) (add! k r (cdr r) k #f))) grammar))

  (define (advance! from to symbol child)
    (for-each (lambda (waiting)
                (when (and (pair? (rest waiting)) (eq? (car (rest waiting)) symbol))
                  (add! to (rule waiting) (cdr (rest waiting)) (origin waiting) (cons waiting child))))
              (vector-ref chart from)))

  (define (complete! k done) (advance! (origin done) k (car (rule done)) done))

  (predict! 0 'sum)
  (do ((k 0 (+ k 1))) ((= k n))
    (advance! k (+ k 1) (vector-ref tokens k) (vector-ref tokens k)))
  (gather (lambda (i) (if (and (null? (rest i)) (= (origin i) 0) (eq? (car (rule i)) 'sum)) (trees i) '()))
          (vector-ref chart n)))

(define (gather f items) (if (null? items) '() (append (f (car items)) (gather f (cdr items)))))

;; Every sequence of children that an item can have, last child first.
(define (histories i)
  (if (null? (ways i))
      '(())
      (gather (lambda (way)
                (let ((children (trees (cdr way))))
                  (gather (lambda (before) (map (lambda (child) (cons child before)) children))
                          (histories (car way)))))
              (ways i))))

(define (trees i)
  (if (item? i)
      (map (lambda (children) (if (null? (cdr children)) (car children) (reverse children))) (histories i))
      (list i)))

(define (sum-of terms)
  (do ((k 1 (+ k 1)) (tokens '(x) `(x + ,@tokens))) ((= k terms) (list->vector tokens))))

(write (parse #(< x + x > + x)))
(write (parse #(x + + x)))
(newline)
(write (length (parse (sum-of (size 4 9 13)))))
(newline)
