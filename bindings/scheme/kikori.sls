#!chezscheme
;; kikori for Chez Scheme: Haskell modules, their functions on bytevectors, and native procedures.
(library (kikori)
  (export load-module compile-module module-function module-function! module-signature
          register-native! run-main
          make-unboxed unboxed? unboxed-type unboxed-bytes kikori-error?)
  (import (chezscheme) (kikori c) (kikori values) (kikori natives))

  ;; `natives` pairs each procedure with its code object.
  (define-record-type (source make-source source?) (fields address (mutable natives)))

  ;; A port is `f32` for a scalar, or `(f32)` for an array. The source keeps the natives alive.
  (define-record-type function (fields address name parameters results plan? source))

  (define guardian (make-guardian))

  ;; Has the C side of an object freed once it is unreachable, and frees those that now are.
  (define (managed object)
    (do ([dead (guardian) (guardian)]) ((not dead))
      (cond
        [(function? dead) (kikori_function_free (function-address dead))]
        [else
         (kikori_module_free (source-address dead))
         (for-each (lambda (native) (unlock-object (cdr native))) (source-natives dead))]))
    (guardian object)
    object)

  (define (write-options who arena options)
    (let* ([size (ftype-sizeof c-options)]
           [address (arena-allocate arena size)]
           [out (make-ftype-pointer c-options address)])
      (define-syntax option!
        (syntax-rules () [(_ field value) (ftype-set! c-options (field) out value)]))
      (for-each (lambda (offset) (foreign-set! 'unsigned-8 address offset 0)) (iota size))
      (do ([rest options (cddr rest)]) ((null? rest) out)
        (when (null? (cdr rest)) (assertion-violation who "an option has no value" (car rest)))
        (let ([value (cadr rest)])
          (case (car rest)
            [(device) (option! device (arena-text arena value))]
            [(threads) (option! threads value)]
            [(stack-limit) (option! stack-limit value)]
            [(heap-limit) (option! heap-limit value)]
            [(flush-denormals) (option! flush-denormals (if value 1 0))]
            [(unoptimised) (option! unoptimised (if value 1 0))]
            [else (assertion-violation who "there is no such option" (car rest))])))))

  (define (open-module who options open)
    (with-arena
      (lambda (arena)
        (let ([options (write-options who arena options)])
          (managed (make-source (create who arena (lambda (out) (open options out))) '()))))))

  (define (load-module path . options)
    (open-module 'load-module options (lambda (options out) (kikori_module_load path options out))))

  (define (compile-module name text . options)
    (open-module 'compile-module options
                 (lambda (options out) (kikori_module_compile name text options out))))

  (define (register-native! source name procedure)
    (unless (procedure? procedure)
      (assertion-violation 'register-native! "not a procedure" procedure))
    (let ([code (make-native procedure)])
      (source-natives-set! source (cons (cons procedure code) (source-natives source)))
      (check 'register-native!
             (kikori_natives_add (kikori_module_natives (source-address source))
                                 name (foreign-callable-entry-point code) 0 0))))

  ;; The address of a C array of some numbers.
  (define (write-numbers arena type numbers)
    (let* ([size (foreign-sizeof type)] [first (arena-allocate arena (* size (length numbers)))])
      (do ([rest numbers (cdr rest)] [offset 0 (+ offset size)]) ((null? rest) first)
        (foreign-set! type first offset (car rest)))))

  (define (run-main source . arguments)
    (flush-console)
    (with-arena
      (lambda (arena)
        (let ([words (map (lambda (word) (arena-text arena word)) (cons "main" arguments))]
              [status (write-numbers arena 'int '(0))])
          (check 'run-main
                 (kikori_module_run (source-address (arena-pin arena source))
                                    (length words) (write-numbers arena 'void* words) status))
          (foreign-ref 'int status 0)))))

  (define (read-ports first count)
    (map (lambda (position)
           (let ([type (number->type (ftype-ref c-port (element) first position))])
             (if (zero? (ftype-ref c-port (is-array) first position)) type (list type))))
         (iota count)))

  (define (compile-function who source name types)
    (with-arena
      (lambda (arena)
        (let* ([elements (write-numbers arena 'int (map type->number types))]
               [address (create who arena
                                (lambda (out)
                                  (kikori_module_function_for (source-address source)
                                                              name elements (length types) out)))]
               [signature (kikori_function_signature address)])
          (define-syntax field (syntax-rules () [(_ name) (ftype-ref c-signature (name) signature)]))
          (managed (make-function address (string->symbol name)
                                  (read-ports (field parameters) (field parameter-count))
                                  (read-ports (field results) (field result-count))
                                  (not (zero? (field is-plan)))
                                  source))))))

  (define (no-handle value) #f)

  ;; Calls `work` with a procedure that applies a C call to the arguments, and with the results' room.
  (define (with-call function arguments work)
    (define (typed argument port)
      (if (and (bytevector? argument) (pair? port)) (make-unboxed (car port) argument) argument))
    (let ([count (length arguments)] [result-count (length (function-results function))])
      (unless (= count (length (function-parameters function)))
        (assertion-violation (function-name function) "the arguments must match these parameters"
                             (function-parameters function)))
      (with-arena
        (lambda (arena)
          (let ([address (function-address (arena-pin arena function))]
                [given (write-values arena (map typed arguments (function-parameters function))
                                     no-handle)]
                [results (allocate-values arena result-count)])
            (work arena
                  (lambda (c-call . more) (apply c-call address given count results result-count more))
                  (map (lambda (position) (value-at results position)) (iota result-count))))))))

  ;; Calls with the bytevector that `output` gives for each array, and gives all the results.
  (define (call-into function arena invoke slots output)
    (let ([outputs (let next ([ports (function-results function)] [slots slots])
                     (if (null? ports)
                         '()
                         (let* ([port (car ports)]
                                [bytes (and (pair? port) (output (car port) (car slots)))])
                           (when bytes (write-array! arena (car slots) (car port) bytes))
                           (cons bytes (next (cdr ports) (cdr slots))))))])
      (check (function-name function) (invoke kikori_call))
      (map (lambda (bytes slot) (or bytes (read-value slot no-handle))) outputs slots)))

  (define (call-plan function arena invoke slots)
    (check (function-name function) (invoke kikori_lengths))
    (call-into function arena invoke slots
               (lambda (type slot)
                 (make-bytevector (* (type-size type) (ftype-ref c-value (as array length) slot))))))

  ;; Only the call can tell the lengths, so the results are copied.
  (define (call-machine function arena invoke slots)
    (let ([storage (create (function-name function) arena
                           (lambda (out) (invoke kikori_call_allocating out)))])
      (arena-defer arena (lambda () (kikori_storage_free storage)))
      (map (lambda (slot)
             (let ([value (read-value slot no-handle)])
               (if (unboxed? value) (unboxed-bytes value) value)))
           slots)))

  (define (module-function source name . types)
    (let* ([function (compile-function 'module-function source name types)]
           [call (if (function-plan? function) call-plan call-machine)])
      (lambda arguments
        (apply values
               (with-call function arguments
                          (lambda (arena invoke slots) (call function arena invoke slots)))))))

  (define (module-function! source name . types)
    (let* ([function (compile-function 'module-function! source name types)]
           [count (length (function-parameters function))]
           [ports (append (function-parameters function) (filter pair? (function-results function)))])
      (lambda arguments
        (unless (and (= (length arguments) (length ports))
                     (for-all bytevector? (list-tail arguments count)))
          (assertion-violation (function-name function)
                               "the arguments must match these parameters and outputs" ports))
        (let ([outputs (list-tail arguments count)])
          (define (next-output type slot)
            (let ([bytes (car outputs)]) (set! outputs (cdr outputs)) bytes))
          (apply values
                 (remp bytevector?
                       (with-call function (list-head arguments count)
                                  (lambda (arena invoke slots)
                                    (call-into function arena invoke slots next-output)))))))))

  (define (module-signature source name . types)
    (let ([function (compile-function 'module-signature source name types)])
      (values (function-parameters function) (function-results function)))))
