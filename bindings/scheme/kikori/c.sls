#!chezscheme
;; The C interface as Chez Scheme sees it: kikori.h, its errors, and memory that lasts for one call.
(library (kikori c)
  (export c-value c-port c-signature c-options
          kikori_error_new kikori_error_message kikori_error_free
          kikori_boolean kikori_integer kikori_natural kikori_real kikori_array kikori_text
          kikori_tuple kikori_list kikori_data
          kikori_module_load kikori_module_compile kikori_module_natives kikori_module_run
          kikori_module_free kikori_module_function_for kikori_function_signature
          kikori_function_free kikori_call kikori_call_allocating kikori_lengths kikori_storage_free
          kikori_natives_add kikori_return kikori_scope_call kikori_scope_release
          read-bytes read-text c-string
          with-arena arena-allocate arena-pin arena-text arena-defer
          kikori-error? native-condition error->condition check create)
  (import (chezscheme))

  (define loaded (load-shared-object (or (getenv "KIKORI_LIBRARY") "libkikori.so.0")))

  (define-ftype c-value
    (struct
      [tag int]
      [as (union
            [parts (struct [items void*] [count size_t])]
            [text (struct [data void*] [length size_t])]
            [data (struct [name void*] [items void*] [count size_t])]
            [handle unsigned-64]
            [boolean unsigned-8]
            [integer integer-64]
            [natural unsigned-64]
            [real double]
            [array (struct [element int] [data void*] [length size_t])])]))

  (define-ftype c-port (struct [name void*] [element int] [is-array unsigned-8]))

  (define-ftype c-signature
    (struct
      [parameters (* c-port)] [parameter-count size_t]
      [results (* c-port)] [result-count size_t]
      [is-plan unsigned-8]))

  (define-ftype c-options
    (struct
      [device void*] [threads size_t] [stack-limit size_t] [heap-limit size_t]
      [flush-denormals unsigned-8] [unoptimised unsigned-8] [warn void*] [warn-data void*]))

  (define-syntax define-foreign
    (lambda (form)
      (syntax-case form ()
        [(_ (name parameters result) ...)
         (with-syntax ([(entry ...) (map symbol->string (datum (name ...)))])
           #'(begin (define name (foreign-procedure entry parameters result)) ...))])))

  ;; Those that give a value take the place to put it as an extra first argument.
  (define-foreign
    (kikori_error_new (string) void*)
    (kikori_error_message (void*) string)
    (kikori_error_free (void*) void)
    (kikori_boolean (unsigned-8) (& c-value))
    (kikori_integer (integer-64) (& c-value))
    (kikori_natural (unsigned-64) (& c-value))
    (kikori_real (double) (& c-value))
    (kikori_array (int u8* size_t) (& c-value))
    (kikori_text (void*) (& c-value))
    (kikori_tuple ((* c-value) size_t) (& c-value))
    (kikori_list ((* c-value) size_t) (& c-value))
    (kikori_data (void* (* c-value) size_t) (& c-value))
    (kikori_module_load (string (* c-options) void*) void*)
    (kikori_module_compile (string string (* c-options) void*) void*)
    (kikori_module_natives (void*) void*)
    (kikori_module_run (void* int void* void*) void*)
    (kikori_module_free (void*) void)
    (kikori_module_function_for (void* string void* size_t void*) void*)
    (kikori_function_signature (void*) (* c-signature))
    (kikori_function_free (void*) void)
    (kikori_call (void* (* c-value) size_t (* c-value) size_t) void*)
    (kikori_call_allocating (void* (* c-value) size_t (* c-value) size_t void*) void*)
    (kikori_lengths (void* (* c-value) size_t (* c-value) size_t) void*)
    (kikori_storage_free (void*) void)
    (kikori_natives_add (void* string void* void* void*) void*)
    (kikori_return (void* (& c-value)) void*)
    (kikori_scope_call (void* (& c-value) (* c-value) size_t (* c-value)) void*)
    (kikori_scope_release (void*) void*)
    (strlen (void*) size_t))

  (define copy-in (foreign-procedure "memcpy" (u8* void* size_t) void))
  (define copy-out (foreign-procedure "memcpy" (void* u8* size_t) void))

  (define (read-bytes address size)
    (let ([bytes (make-bytevector size)])
      (unless (zero? size) (copy-in bytes address size))
      bytes))

  (define (read-text address size) (utf8->string (read-bytes address size)))

  (define (c-string address) (read-text address (strlen address)))

  ;; An arena is a box of the things to undo when a call ends, however it ends.
  (define (with-arena work)
    (let ([arena (box '())])
      (dynamic-wind
        void
        (lambda () (work arena))
        (lambda ()
          (let ([undoings (unbox arena)])
            (set-box! arena '())
            (for-each (lambda (undo) (undo)) undoings))))))

  (define (arena-defer arena undo) (set-box! arena (cons undo (unbox arena))))

  (define (arena-allocate arena size)
    (let ([address (foreign-alloc (max size 1))])
      (arena-defer arena (lambda () (foreign-free address)))
      address))

  ;; A native procedure may start a collection, which would otherwise move or free the object.
  (define (arena-pin arena object)
    (lock-object object)
    (arena-defer arena (lambda () (unlock-object object)))
    object)

  ;; The address of a copy in UTF-8 that ends in a zero.
  (define (arena-text arena text)
    (let* ([bytes (string->utf8 (string-append text "\x0;"))]
           [address (arena-allocate arena (bytevector-length bytes))])
      (copy-out address bytes (bytevector-length bytes))
      address))

  (define-condition-type &kikori &error make-kikori-error kikori-error?)

  ;; A box of what a native procedure raised, while its error passes through Haskell; otherwise #f.
  (define native-condition
    (meta-cond [(threaded?) (make-thread-parameter #f)] [else (make-parameter #f)]))

  ;; What to raise for the outcome of a C function, in a box; or #f if it succeeded.
  (define (error->condition who error)
    (let ([raised (native-condition)])
      (native-condition #f)
      (cond
        [(zero? error) #f]
        [raised]
        [else
         (box (condition (make-kikori-error)
                         (make-who-condition who)
                         (make-message-condition (kikori_error_message error))))])))

  (define (check who error)
    (let ([raised (error->condition who error)])
      (when raised
        (kikori_error_free error)
        (raise (unbox raised)))))

  ;; The object that a C function makes, given where to put its address.
  (define (create who arena make)
    (let ([out (arena-allocate arena (foreign-sizeof 'void*))])
      (check who (make out))
      (foreign-ref 'void* out 0))))
