;;; Run after check.scm, under a limit of a few MiB.

(define (exhausts? thunk) (guard (e ((out-of-memory-error? e) #t)) (thunk) #f))
(define (forever list) (forever (cons 1 list)))
(define (deep n) (if (= n 0) 0 (+ 1 (deep (- n 1)))))
(define cache (make-soft-box (make-vector 1000 0)))

(do ((round 0 (+ round 1))) ((= round 2))
  (for-each (lambda (thunk)
              (check (exhausts? thunk) #t)
              (check (length (make-list 10000 (deep 10000))) 10000))
            (list (lambda () (forever '()))
                  (lambda () (deep -1))
                  (lambda () (make-string 100000000))
                  (lambda () (make-string 4611686018427387903))
                  (lambda () (make-vector 4611686018427387903))
                  (lambda () (let double ((s "x")) (double (string-append s s))))
                  (lambda () (let nest () (guard (e (#f e)) (nest))))
                  (lambda () (with-exception-handler raise (lambda () (deep -1))))
                  (lambda () (let ((t (make-weak-hash-table))) (do ((i 0 (+ i 1))) (#f) (hash-table-set! t i i))))
                  (lambda () (do ((i 0 (+ i 1)) (all '() (cons (string->symbol (number->string i)) all))) (#f))))))
(check (soft-box-value cache) #f)

;; The handler has room to work, though all the data is still alive.
(define hoard '())
(check (guard (e (#t (length (make-list 100 (error-object-message e)))))
         (do () (#f) (set! hoard (cons 1 hoard))))
       100)
(set! hoard '())

;; Tail calls take no room, in any tail position.
(define (spin n)
  (cond ((= n 0) 'done)
        (else (case (modulo n 4)
                ((0) (and #t (or #f (when #t (spin (- n 1))))))
                ((1) (apply spin (list (- n 1))))
                ((2) (call-with-values (lambda () (- n 1)) spin))
                (else (let*-values (((m) (- n 1))) (cond (m => spin))))))))
(check (spin 600000) 'done)
