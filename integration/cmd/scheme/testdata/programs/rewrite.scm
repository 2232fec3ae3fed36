;;; In the style of nboyer: a prover that rewrites a formula by rules into nested
;;; ifs, whose size grows exponentially, and then looks for a case that falsifies it.
(import (scheme base) (scheme cxr) (scheme write))

(define rules
  '(((not p) (if p (false) (true)))
    ((and p q) (if p q (false)))
    ((or p q) (if p (true) q))
    ((implies p q) (or (not p) q))
    ((xor p q) (if p (not q) q))
    ((iff p q) (not (xor p q)))
    ((if (true) p q) p)
    ((if (false) p q) q)
    ((if (if a b c) p q) (if a (if b p q) (if c p q)))
    ((plus (zero) y) y)
    ((plus (next x) y) (next (plus x y)))
    ((times (zero) y) (zero))
    ((times (next x) y) (plus y (times x y)))
    ((even (zero)) (true))
    ((even (next x)) (not (even x)))))

;; The rules for each operator, in order.
(define index (make-weak-hash-table))
(for-each (lambda (rule) (hash-table-update!/default index (caar rule) (lambda (others) (cons rule others)) '()))
          (reverse rules))

(define (match pattern term bindings)
  (cond ((symbol? pattern) (cons (cons pattern term) bindings))
        ((and (pair? term) (eq? (car pattern) (car term)))
         (let next ((patterns (cdr pattern)) (terms (cdr term)) (bindings bindings))
           (if (and bindings (pair? patterns))
               (next (cdr patterns) (cdr terms) (match (car patterns) (car terms) bindings))
               bindings)))
        (else #f)))

(define rewrites 0)

;; Applies the first rule that fits a term whose operands are already rewritten.
(define (reduce term)
  (let try ((rules (hash-table-ref/default index (car term) '())))
    (cond ((null? rules) term)
          ((match (caar rules) term '())
           => (lambda (bindings)
                (set! rewrites (+ rewrites 1))
                (instantiate (cadar rules) bindings)))
          (else (try (cdr rules))))))

(define (instantiate term bindings)
  (if (pair? term)
      (reduce (cons (car term) (map (lambda (operand) (instantiate operand bindings)) (cdr term))))
      (cond ((assq term bindings) => cdr) (else term))))

(define (tautology? term true false)
  (cond ((not (pair? term)) (and (memq term true) #t))
        ((not (eq? (car term) 'if)) (eq? (car term) 'true))
        ((memq (cadr term) true) (tautology? (caddr term) true false))
        ((memq (cadr term) false) (tautology? (cadddr term) true false))
        (else (and (tautology? (caddr term) (cons (cadr term) true) false)
                   (tautology? (cadddr term) true (cons (cadr term) false))))))

(define (prove name formula)
  (write (list name (tautology? (instantiate formula '()) '() '()) rewrites))
  (newline))

(define (variables n) (if (= n 0) '() (cons (string->symbol (string-append "v" (number->string n))) (variables (- n 1)))))
(define (parity names) (if (null? (cdr names)) (car names) `(xor ,(car names) ,(parity (cdr names)))))
(define (numeral n) (if (= n 0) '(zero) `(next ,(numeral (- n 1)))))

(define names (variables (size 3 7 10)))
(prove 'parity-commutes `(iff ,(parity names) ,(parity (reverse names))))
(prove 'parity-needs-all `(implies ,(parity names) ,(parity (cdr names))))
(define n (size 1 40 400))
(prove 'neighbours-multiply-to-even `(even (times ,(numeral n) ,(numeral (+ n 1)))))
