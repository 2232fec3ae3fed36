;;; In the style of peval: a partial evaluator that unfolds calls and folds constants.
;;; Specializing an interpreter to a program compiles that program.
(import (scheme base) (scheme cxr) (scheme write))

(define procedures
  '((power (x n) (if (= n 0) 1 (* x (power x (- n 1)))))
    (fib (a b n) (if (= n 0) a (if (= n 1) b (+ (fib a b (- n 1)) (fib a b (- n 2))))))
    (run (code top under)
         (if (null? code) top
             (if (eq? (car code) 'dup) (run (cdr code) top top)
                 (if (eq? (car code) 'swap) (run (cdr code) under top)
                     (if (eq? (car code) 'add) (run (cdr code) (+ top under) under)
                         (run (cdr code) (* top (car code)) under))))))))

(define operators `((+ . ,+) (- . ,-) (* . ,*) (= . ,=) (eq? . ,eq?) (null? . ,null?) (car . ,car) (cdr . ,cdr)))

(define (known? e) (if (pair? e) (eq? (car e) 'quote) (not (symbol? e))))
(define (value-of e) (if (pair? e) (cadr e) e))
(define (lift v) (if (or (number? v) (boolean? v)) v `',v))
(define (all? test items) (or (null? items) (and (test (car items)) (all? test (cdr items)))))

(define (operate name operands)
  (let ((unit (case name ((+) 0) ((*) 1) (else 'none))))
    (cond ((all? known? operands) (lift (apply (cdr (assq name operators)) (map value-of operands))))
          ((eqv? (car operands) unit) (cadr operands))
          ((and (number? unit) (eqv? (cadr operands) unit)) (car operands))
          (else `(,name ,@operands)))))

(define (specialize e env)
  (define (inner e) (specialize e env))
  (cond ((symbol? e) (cond ((assq e env) => cdr) (else e)))
        ((known? e) e)
        ((eq? (car e) 'if)
         (let ((test (inner (cadr e))))
           (cond ((not (known? test)) `(if ,test ,@(map inner (cddr e))))
                 ((value-of test) (inner (caddr e)))
                 (else (inner (cadddr e))))))
        ((assq (car e) procedures)
         => (lambda (definition)
              (let-values (((name formals body) (apply values definition)))
                (specialize body (map cons formals (map inner (cdr e)))))))
        (else (operate (car e) (map inner (cdr e))))))

(define (show x) (write x) (newline))

(show (specialize '(power y 3) '()))
(show (specialize '(run '(swap dup 3 add) x y) '()))

;; Specializing in two stages must agree with doing it in one.
(let* ((n (size 3 17 27))
       (residual (specialize `(fib a b ,n) '())))
  (show (specialize residual '((a . 0) (b . 1)))))
