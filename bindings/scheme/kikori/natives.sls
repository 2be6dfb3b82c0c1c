#!chezscheme
;; Scheme procedures as native procedures.
(library (kikori natives)
  (export make-native flush-console)
  (import (chezscheme) (kikori c) (kikori values))

  ;; The two sides buffer their output apart, so Scheme's is flushed before Haskell goes on.
  (define (flush-console) (flush-output-port (console-output-port)))

  ;; One call of a native procedure.
  (define-record-type scope
    (fields
      (mutable address)  ; #f once the call has returned
      handles            ; by the procedures that stand for them
      (mutable failure)) ; the last error of a call to Haskell, with what was raised for it
    (protocol (lambda (new) (lambda (address) (new address (make-weak-eq-hashtable) #f)))))

  (define (handle-of scope) (lambda (value) (hashtable-ref (scope-handles scope) value #f)))

  (define (procedure-of scope)
    (lambda (handle)
      (letrec ([procedure (lambda arguments (call-haskell scope procedure arguments))])
        (hashtable-set! (scope-handles scope) procedure handle)
        procedure)))

  (define (replace-failure! scope failure)
    (when (scope-failure scope) (kikori_error_free (car (scope-failure scope))))
    (scope-failure-set! scope failure))

  (define (call-haskell scope procedure arguments)
    (unless (scope-address scope)
      (assertion-violation 'kikori "a Haskell function has outlived its native procedure"))
    (flush-console)
    (with-arena
      (lambda (arena)
        (let* ([given (write-values arena (cons procedure arguments) (handle-of scope))]
               [result (allocate-values arena 1)]
               [error (kikori_scope_call (scope-address scope) given
                                         (value-at given 1) (length arguments) result)]
               [raised (error->condition 'kikori error)])
          (when raised
            (replace-failure! scope (cons error (unbox raised)))
            (raise (unbox raised)))
          (let ([value (read-value result (procedure-of scope))])
            (check 'kikori (kikori_scope_release (scope-address scope)))
            value)))))

  ;; The error to give Haskell for what was raised. One that came from Haskell goes back as it came,
  ;; with its place or its exit status. Anything else is raised again where Haskell was called.
  (define (condition->error scope raised)
    (let* ([failure (scope-failure scope)]
           [passed-on? (and failure (eq? (cdr failure) raised))])
      (unless (and passed-on? (kikori-error? raised)) (native-condition (box raised)))
      (cond
        [passed-on? (scope-failure-set! scope #f) (car failure)]
        [else (kikori_error_new "a Scheme procedure raised an exception")])))

  ;; Gives what `work` gives, or what `fail` makes of an exception. Control must return through the
  ;; VM's frames once and no more, so a jump out by a continuation is stopped and fails too.
  (define (without-escape work fail)
    (call/cc
      (lambda (return)
        (let ([finished? #f])
          (define (finish outcome) (set! finished? #t) (return outcome))
          (define (jump-out)
            (condition (make-assertion-violation)
                       (make-who-condition 'kikori)
                       (make-message-condition "a continuation cannot leave a native procedure")))
          (dynamic-wind
            (lambda ()
              (when finished?
                (assertion-violation 'kikori "a continuation cannot re-enter a native procedure")))
            (lambda ()
              (with-exception-handler
                (lambda (raised) (finish (fail raised)))
                (lambda () (finish (work)))))
            (lambda () (unless finished? (finish (fail (jump-out))))))))))

  (define (serve procedure address arguments count)
    (let* ([scope (make-scope address)]
           [error
            (without-escape
              (lambda ()
                (let* ([first (make-ftype-pointer c-value arguments)]
                       [result (apply procedure (read-values first count (procedure-of scope)))])
                  (flush-console)
                  (with-arena
                    (lambda (arena)
                      (kikori_return address (write-values arena (list result) (handle-of scope)))))))
              (lambda (raised) (condition->error scope raised)))])
      (scope-address-set! scope #f)
      (replace-failure! scope #f)
      error))

  ;; A locked code object for a kikori_procedure. It holds the procedure weakly, so that one which
  ;; mentions its own module does not keep that module alive.
  (define (make-native procedure)
    (let* ([weak (weak-cons procedure #f)]
           [code (foreign-callable
                   (lambda (scope arguments count data) (serve (car weak) scope arguments count))
                   (void* void* size_t void*)
                   void*)])
      (lock-object code)
      code)))
