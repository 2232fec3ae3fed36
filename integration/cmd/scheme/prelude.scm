;;; The procedures that call others, and those too small to be worth writing in Go.
;;; A program cannot see the names that start with %.

;;; Control

(define (%optional rest otherwise) (if (null? rest) otherwise (car rest)))
(define (boolean? x) (or (eq? x #t) (eq? x #f)))
(define (boolean=? x . rest) (not (memq (not x) rest)))

(define %values (list 'values)) ; heads a list of several values, or of none
(define (values . all) (if (and (pair? all) (null? (cdr all))) (car all) (cons %values all)))
(define (%apply-values consumer x) (if (and (pair? x) (eq? (car x) %values)) (apply consumer (cdr x)) (consumer x)))
(define (call/cc . _) (error "call/cc: continuations are not supported"))
(define call-with-current-continuation call/cc)
(define (call-with-values producer consumer) (%apply-values consumer (producer)))

(define %winds '()) ; (after . handlers) for each dynamic-wind in progress

(define (dynamic-wind before thunk after)
  (let ((winds (cons (cons after %handlers) %winds)))
    (before)
    (set! %winds winds)
    (let ((result (thunk)))
      (%unwind (cdr winds))
      result)))

;; A guard calls this on a full heap, so it must not make a closure, as a loop would.
(define (%unwind winds)
  (unless (eq? %winds winds)
    (let ((wind (car %winds)))
      (set! %winds (cdr %winds))
      (set! %handlers (cdr wind))
      ((car wind))
      (%unwind winds))))

;;; Exceptions. A where is the place to report if nothing handles one.

(define-record-type <error> (%error message irritants) error-object?
  (message error-object-message)
  (irritants error-object-irritants))

(define %out-of-memory (%error "out of memory" '())) ; made while there is room
(define (out-of-memory-error? x) (eq? x %out-of-memory))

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

;; This goes to the nearest guard. It makes only tail calls, and no object, so it
;; works on a full heap.
(define (%to-guard condition where)
  (let next ((handlers %handlers) (condition condition) (where where))
    (cond ((null? handlers) (%uncaught condition where))
          ((pair? (car handlers))
           (set! %condition condition)
           (set! %condition-where where)
           (%escape (car handlers)))
          (else (next (cdr handlers) condition where)))))

(define (%uncaught condition where)
  (%start-report where)
  (cond ((eq? condition %out-of-memory) (%put "out of memory; a larger -heap may help"))
        ((error-object? condition)
         (%print (error-object-message condition) #f #f)
         (do ((rest (error-object-irritants condition) (cdr rest))) ((not (pair? rest)))
           (%put " ")
           (%print (car rest) #t #f)))
        (else (%put "uncaught exception: ") (%print condition #t #f)))
  (%end-report))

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
(define (%fault parts where) (%fail (%error (car parts) (cdr parts)) where))
(define (raise condition) (%fail condition (%where)))
(define (raise-continuable condition) (%raise condition (%where) #t))
(define (error message . irritants) (%fail (%error message irritants) (%where)))

;;; Lists

;; A loop that takes f along as a variable needs no closure.
(define (%map f list)
  (do ((f f) (list list (cdr list)) (results '() (cons (f (car list)) results)))
      ((null? list) (%turn! results '()))))

(define (map f list . lists)
  (if (null? lists)
      (%map f list)
      (do ((lists (cons list lists) (%map cdr lists))
           (results '() (cons (apply f (%map car lists)) results)))
          ((memq '() lists) (%turn! results '())))))

(define (for-each f list . lists)
  (if (null? lists)
      (do ((f f) (list list (cdr list))) ((null? list)) (f (car list)))
      (do ((lists (cons list lists) (%map cdr lists)))
          ((memq '() lists))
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

(define (list-tail list k)
  (unless (and (exact-integer? k) (>= k 0)) (error "list-tail: expected an index, got" k))
  (do ((list list (cdr list)) (k k (- k 1))) ((= k 0) list)))

(define (list-ref list k) (car (list-tail list k)))
(define (list-set! list k x) (set-car! (list-tail list k) x))
(define (make-list k . fill) (vector->list (apply make-vector k fill)))
(define (list-copy list)
  (do ((list list (cdr list)) (copy '() (cons (car list) copy)))
      ((not (pair? list)) (%turn! copy list))))

;;; Vectors, strings and symbols

(define (vector->list v . range)
  (let ((v (if (null? range) v (apply vector-copy v range))))
    (do ((i (vector-length v) (- i 1)) (list '() (cons (vector-ref v (- i 1)) list)))
        ((zero? i) list))))

(define (vector-map f . vectors) (list->vector (apply map f (%map vector->list vectors))))
(define (vector-for-each f . vectors) (apply for-each f (%map vector->list vectors)))
(define (vector-append . vectors) (list->vector (apply append (%map vector->list vectors))))

(define (string->list . args)
  (let ((s (apply substring args)))
    (do ((i (string-length s) (- i 1)) (list '() (cons (string-ref s (- i 1)) list)))
        ((zero? i) list))))

(define (list->string list)
  (let ((s (make-string (length list))))
    (do ((i 0 (+ i 1)) (list list (cdr list))) ((null? list) s)
      (string-set! s i (car list)))))

(define (string-append . parts)
  (do ((s (make-string (apply + (%map string-length parts))))
       (at 0 (+ at (string-length (car parts))))
       (parts parts (cdr parts)))
      ((null? parts) s)
    (string-copy! s at (car parts))))

(define (string-fill! s c . range)
  (let ((count (string-length (apply substring s range))))
    (string-copy! s (%optional range 0) (make-string count c))))

(define (%convert f s)
  (do ((s (substring s)) (i 0 (+ i 1))) ((= i (string-length s)) s)
    (string-set! s i (f (string-ref s i)))))

(define (char-foldcase c) (char-downcase (char-upcase c)))
(define (string-upcase s) (%convert char-upcase s))
(define (string-downcase s) (%convert char-downcase s))
(define (string-foldcase s) (%convert char-foldcase s))
(define (char-ci=? . all) (apply char=? (%map char-foldcase all)))
(define (char-ci<? . all) (apply char<? (%map char-foldcase all)))
(define (char-ci>? . all) (apply char>? (%map char-foldcase all)))
(define (char-ci<=? . all) (apply char<=? (%map char-foldcase all)))
(define (char-ci>=? . all) (apply char>=? (%map char-foldcase all)))
(define (string-ci=? . all) (apply string=? (%map string-foldcase all)))
(define (string-ci<? . all) (apply string<? (%map string-foldcase all)))
(define (string-ci>? . all) (apply string>? (%map string-foldcase all)))
(define (string-ci<=? . all) (apply string<=? (%map string-foldcase all)))
(define (string-ci>=? . all) (apply string>=? (%map string-foldcase all)))

(define string-copy substring)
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

(define (zero? x) (= x 0))
(define (positive? x) (> x 0))
(define (negative? x) (< x 0))
(define (even? x) (= (remainder x 2) 0))
(define (odd? x) (not (even? x)))
(define (%like x y) (if (exact? y) x (inexact x)))
(define (min x . rest) (%fold (lambda (x y) (if (< y x) (%like y x) (%like x y))) x (cons x rest)))
(define (max x . rest) (%fold (lambda (x y) (if (> y x) (%like y x) (%like x y))) x (cons x rest)))
(define (abs x) (if (positive? x) x (- 0 x)))
(define (square x) (* x x))
(define (gcd . xs) (%fold (lambda (x y) (do ((x x y) (y y (remainder x y))) ((zero? y) (abs x)))) 0 xs))
(define (lcm . xs) (%fold (lambda (x y) (if (zero? y) y (abs (* x (quotient y (gcd x y)))))) 1 xs))
(define (floor-quotient x y) (- (quotient x y) (if (= (modulo x y) (remainder x y)) 0 1)))
(define (floor/ x y) (values (floor-quotient x y) (modulo x y)))
(define (truncate/ x y) (values (quotient x y) (remainder x y)))
(define (log x . base) (if (null? base) (%log x) (/ (%log x) (%log (car base)))))
(define (atan y . x) (%atan y (%optional x 1)))

(define (expt x y)
  (if (and (exact? x) (exact? y) (>= y 0))
      (let next ((x x) (y y) (result 1))
        (let ((result (if (odd? y) (* result x) result)))
          (if (< y 2) result (next (* x x) (quotient y 2) result))))
      (%expt x y)))

;; Dividing, unlike squaring, cannot overflow.
(define (sqrt x)
  (let* ((root (%sqrt x)) (whole (if (and (exact? x) (> x 0)) (exact (round root)) 0)))
    (cond ((eq? x 0) 0)
          ((and (> whole 0) (= (quotient x whole) whole) (= (remainder x whole) 0)) whole)
          (else root))))

(define (exact-integer-sqrt n)
  (do ((root (exact (floor (sqrt n))) (- root 1)))
      ((or (zero? root) (<= root (quotient n root))) (values root (- n (* root root))))))

(define (inexact? x) (not (exact? x)))
(define (nan? x) (not (= x x)))
(define (infinite? x) (= (abs x) +inf.0))
(define (finite? x) (not (or (nan? x) (infinite? x))))
(define (rational? x) (and (number? x) (finite? x)))
(define real? number?)
(define truncate-quotient quotient)
(define truncate-remainder remainder)
(define floor-remainder modulo)
(define exact->inexact inexact)
(define inexact->exact exact)

;;; Output. There is one port, and the unspecified value stands for it.

(define (current-output-port) (begin))

(define (%check-port rest)
  (unless (or (null? rest) (equal? rest (list (current-output-port))))
    (error "expected an output port, got" (car rest))))

(define (%output x quoting? port)
  (%check-port port)
  (%print x quoting? (and (%cyclic? x #f 1 1) (%mark-cycles x (make-weak-hash-table)))))

(define (write x . port) (%output x #t port))
(define (display x . port) (%output x #f port))
(define (newline . port) (%check-port port) (%put #\newline))
(define write-string display)
(define write-char display)

;; Brent's method, which needs no table: a walk into a cycle comes back to its
;; landmark, which moves each time the depth doubles.
(define (%cyclic? x landmark depth next)
  (cond ((not (or (pair? x) (vector? x))) #f)
        ((eq? x landmark) #t)
        (else
         (let ((landmark (if (= depth next) x landmark)) (next (if (= depth next) (* next 2) next)))
           (if (pair? x)
               (or (%cyclic? (car x) landmark (+ depth 1) next) (%cyclic? (cdr x) landmark (+ depth 1) next))
               (do ((i 0 (+ i 1)))
                   ((or (= i (vector-length x)) (%cyclic? (vector-ref x i) landmark (+ depth 1) next))
                    (< i (vector-length x)))))))))

;; This marks enough objects as cyclic to break each cycle.
(define (%mark-cycles x marks)
  (when (or (pair? x) (vector? x))
    (case (hash-table-ref/default marks x 'new)
      ((open) (hash-table-set! marks x 'cyclic))
      ((new) (hash-table-set! marks x 'open)
             (do ((parts (if (pair? x) (list (car x) (cdr x)) (vector->list x)) (cdr parts))) ((null? parts))
               (%mark-cycles (car parts) marks))
             (when (eq? (hash-table-ref marks x) 'open) (hash-table-set! marks x 'plain)))))
  marks)

;; Once an object that is marked cyclic has been printed, its mark is its label. The
;; table's own entry counts the labels.
(define (%print x quoting? marks)
  (let ((mark (and marks (hash-table-ref/default marks x #f))))
    (when (eq? mark 'cyclic)
      (let ((label (hash-table-ref/default marks marks 0)))
        (hash-table-set! marks marks (+ label 1))
        (hash-table-set! marks x label)
        (%put "#") (%put label) (%put "=")))
    (cond ((and mark (number? mark)) (%put "#") (%put mark) (%put "#"))
          ((pair? x)
           (%put "(")
           (%print (car x) quoting? marks)
           (do ((rest (cdr x) (cdr rest)))
               ((or (not (pair? rest)) (and marks (not (eq? (hash-table-ref marks rest) 'plain))))
                (unless (null? rest) (%put " . ") (%print rest quoting? marks)))
             (%put " ")
             (%print (car rest) quoting? marks))
           (%put ")"))
          ((vector? x)
           (%put "#(")
           (do ((i 0 (+ i 1))) ((= i (vector-length x)))
             (unless (zero? i) (%put " "))
             (%print (vector-ref x i) quoting? marks))
           (%put ")"))
          ((not quoting?) (%put x))
          ((char? x) (%write-char x))
          ((string? x) (%write-text x #\"))
          ((and (symbol? x) (%needs-bars? x)) (%write-text (symbol->string x) #\|))
          (else (%put x)))))

(define (%put-hex c) (%put "x") (%put (number->string (char->integer c) 16)))

(define (%write-char c)
  (%put "#\\")
  (cond ((assv c '((#\space . "space") (#\newline . "newline") (#\tab . "tab"))) => (lambda (entry) (%put (cdr entry))))
        ((%invisible? c) (%put-hex c))
        (else (%put c))))

(define (%write-text text delimiter)
  (%put delimiter)
  (do ((i 0 (+ i 1))) ((= i (string-length text)))
    (let ((c (string-ref text i)))
      (cond ((or (eq? c delimiter) (eq? c #\\)) (%put "\\") (%put c))
            ((eq? c #\newline) (%put "\\n"))
            ((eq? c #\tab) (%put "\\t"))
            ((%invisible? c) (%put "\\") (%put-hex c) (%put ";"))
            (else (%put c)))))
  (%put delimiter))

;;; Ephemerons, guardians and weak hash tables

(define (ephemeron-datum e) (and (not (ephemeron-broken? e)) (%ephemeron-datum e)))

;; An argument is a root until the call, so the call need do nothing.
(define (reference-barrier key) (begin))

(define (make-guardian)
  (let ((queue (%queue)))
    (lambda args
      (case (length args)
        ((0) (let ((token (%poll queue))) (and token (car token))))
        ((1 2) (%register queue (car args) (%optional (cdr args) (car args))))
        (else (error "guardian: expected 0 to 2 arguments, got" (length args)))))))

;; The queue watches a token that holds the representative, and an ephemeron keeps
;; the token for as long as the object is reachable. So the two are lost together,
;; but the object comes back only if the representative leads to it.
(define (%register queue object representative)
  (let ((token (list representative)))
    (%watch queue token (make-ephemeron object token))))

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
