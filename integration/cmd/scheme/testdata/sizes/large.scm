;;; Run before a program, to choose its size.
(define (size tiny small large) large)
