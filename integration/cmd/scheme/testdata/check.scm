;;; Run before each file in checks/. A file that passes prints nothing.

(define (check got want)
  (unless (equal? got want) (error "wrong result:" got 'wanted want)))

(define (message-of thunk)
  (guard (e ((error-object? e) (error-object-message e))) (thunk) 'no-error))
