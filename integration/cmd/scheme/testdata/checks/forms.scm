;;; Binding and control.
(import (scheme base))

(check (let ((x 1) (y 2)) (let ((x y) (y x)) (list x y))) '(2 1))
(check (let* ((x 1) (x (+ x 1)) (f (lambda () x))) (set! x 5) (f)) 5)
(check (letrec ((e? (lambda (n) (or (= n 0) (o? (- n 1))))) (o? (lambda (n) (and (> n 0) (e? (- n 1)))))) (e? 11)) #f)
(check (let () (define a 1) (define (f) (+ a (g))) (begin (define (g) b) (define b 2)) (f)) 3)
(check (message-of (lambda () (define a b) (define b 1) a)) "b is used before its definition")
(check (let ((if list) (car cdr)) (if 1 (car '(1 2)))) '(1 (2)))
(check (let () (define (f) f) (let ((g f)) (set! f 1) (g))) 1)

;; Loops: all variables change at once, and each round has its own.
(check (let loop ((a 1) (b 2) (n 3)) (if (= n 0) (list a b) (loop b a (- n 1)))) '(2 1))
(check (let loop ((a 1) (b #f)) (if (eqv? b 2) a (loop (+ a 1) (or (and (= a 2) a) b)))) 3)
(check (map (lambda (f) (f)) (do ((i 0 (+ i 1)) (fs '() (cons (lambda () (set! i (* i 10)) i) fs))) ((= i 3) fs))) '(20 10 0))
(check (let down ((n 3)) (if (= n 0) '() (cons n (down (- n 1))))) '(3 2 1))
(check (+ 1 (let rows ((i 0) (n 0)) (if (= i 3) n (let cells ((j 0) (n n)) (if (> j i) (rows (+ i 1) n) (cells (+ j 1) (+ n 1))))))) 7)
(check (procedure? (let self () self)) #t)

(check (list (and) (or) (and 1 2) (or #f 2) (and #f (car 0)) (if (not (or #f (and 1 #f))) 'y 'n)) '(#t #f 2 2 #f y))
(check (list (when 1 2 3) (unless #f 4)) '(3 4))
(check (list (cond (#f 1) ((assv 2 '((2 . 3))) => cdr)) (cond (#f) (7)) (cond (#f 1) (else 2))) '(3 7 2))
(check (map (lambda (x) (case x ((1 2) 'small) ((a #\b 2.5) 'mixed) ((9) => -) (else => list))) '(2 a #\b 2.5 9 z))
       '(small mixed mixed mixed -9 (z)))

(check (let ((x 1) (l '(2 3))) `(a ,x ,@l #(,x ,@l) ,@'() . ,x)) '(a 1 2 3 #(1 2 3) . 1))
(check `(1 `(2 ,(3 ,(+ 1 3)))) '(1 (quasiquote (2 (unquote (3 4))))))

(check ((lambda (a . rest) (list a rest)) 1 2 3) '(1 (2 3)))
(check (list (apply + 1 2 '(3 4)) (apply apply list '((1 2))) (apply (lambda all all) '())) '(10 (1 2) ()))
(check (list (call-with-values (lambda () (values 1 2)) cons) (call-with-values values list)) '((1 . 2) ()))
(check (let ((a 0)) (let-values (((a . b) (values 1 2)) ((c) a)) (list a b c))) '(1 (2) 0))
(check (let*-values (((a b) (floor/ -7 2)) (all (values b a))) all) '(1 -4))

(define-record-type point (point y x) point? (x x-of set-x!) (y y-of) (z z-of))
(define (new-type) (define-record-type t (make) t?) (cons (make) t?))
(check (let ((p (point 1 2))) (set-x! p (list (x-of p))) (list (x-of p) (y-of p) (point? p) (point? 'p))) '((2) 1 #t #f))
(check ((cdr (new-type)) (car (new-type))) #f)
(check (message-of (lambda () (x-of (car (new-type))))) "x-of: expected a record of type point, got")
(check (message-of (lambda () (point 1))) "point: expected 2 arguments, got 1")

;; A program's definitions do not reach the library.
(define (append . lists) 'mine)
(check (list (append) `(,@'(1) 2)) '(mine (1 2)))
(define builtin-abs abs)
(set! abs (lambda (x) 'mine))
(check (list (abs -1) (builtin-abs -1) (gcd -4 0)) '(mine 1 4))
