#!chezscheme
;; Between Scheme's values and kikori_value.
(library (kikori values)
  (export make-unboxed unboxed? unboxed-type unboxed-bytes
          type->number number->type type-size
          value-at allocate-values write-array! write-value! write-values read-value read-values)
  (import (chezscheme) (kikori c))

  ;; In the order of kikori_type, each with its size.
  (define types
    '((bool . 1) (i8 . 1) (i16 . 2) (i32 . 4) (i64 . 8) (u8 . 1) (u16 . 2) (u32 . 4) (u64 . 8)
      (f32 . 4) (f64 . 8)))

  ;; In the order of kikori_value's tags.
  (define tags '#(tuple list text data handle boolean integer natural real array))
  (define handle-tag 4)

  (define (type-entry type)
    (or (assq type types) (assertion-violation 'kikori "not an element type" type)))

  (define (type-size type) (cdr (type-entry type)))
  (define (type->number type) (- (length types) (length (memq (type-entry type) types))))
  (define (number->type number) (car (list-ref types number)))

  (define (element-count type bytes)
    (let-values ([(count rest) (div-and-mod (bytevector-length bytes) (type-size type))])
      (unless (zero? rest)
        (assertion-violation 'kikori "a bytevector's length is not a whole number of elements"
                             (bytevector-length bytes) type))
      count))

  ;; A bytevector with the type of its elements.
  (define-record-type unboxed
    (fields type bytes)
    (protocol (lambda (new) (lambda (type bytes) (element-count type bytes) (new type bytes)))))

  (define (value-at first position) (ftype-&ref c-value () first position))

  (define (allocate-values arena count)
    (make-ftype-pointer c-value (arena-allocate arena (* count (ftype-sizeof c-value)))))

  ;; C is given the bytevector's own memory.
  (define (write-array! arena slot type bytes)
    (kikori_array slot (type->number type) (arena-pin arena bytes) (element-count type bytes)))

  ;; `handle-of` gives the handle of a procedure that came from Haskell, and #f for anything else.
  (define (write-value! arena slot value handle-of)
    (define (write-parts! make parts)
      (make (write-values arena parts handle-of) (length parts)))
    (cond
      [(boolean? value) (kikori_boolean slot (if value 1 0))]
      [(and (integer? value) (exact? value) (<= (- (expt 2 63)) value (- (expt 2 64) 1)))
       ((if (< value (expt 2 63)) kikori_integer kikori_natural) slot value)]
      [(real? value) (kikori_real slot (inexact value))]
      [(char? value) (kikori_integer slot (char->integer value))]
      [(unboxed? value) (write-array! arena slot (unboxed-type value) (unboxed-bytes value))]
      [(string? value)
       (kikori_text slot (arena-text arena value))
       (ftype-set! c-value (as text length) slot (bytevector-length (string->utf8 value)))]
      [(list? value) (write-parts! (lambda (items count) (kikori_list slot items count)) value)]
      [(eq? value (void)) (write-value! arena slot '#() handle-of)]
      [(vector? value)
       (let ([parts (vector->list value)])
         (if (and (pair? parts) (symbol? (car parts)))
             (let ([name (arena-text arena (symbol->string (car parts)))])
               (write-parts! (lambda (items count) (kikori_data slot name items count)) (cdr parts)))
             (write-parts! (lambda (items count) (kikori_tuple slot items count)) parts)))]
      [(handle-of value)
       => (lambda (handle)
            (ftype-set! c-value (tag) slot handle-tag)
            (ftype-set! c-value (as handle) slot handle))]
      [(bytevector? value)
       (assertion-violation 'kikori "give this bytevector a type with make-unboxed" value)]
      [else (assertion-violation 'kikori "Haskell cannot take this value" value)]))

  (define (write-values arena parts handle-of)
    (let ([first (allocate-values arena (length parts))])
      (do ([parts parts (cdr parts)] [position 0 (+ position 1)]) ((null? parts) first)
        (write-value! arena (value-at first position) (car parts) handle-of))))

  ;; A copy. `procedure-of` makes a procedure of a handle.
  (define (read-value slot procedure-of)
    (define-syntax field
      (syntax-rules () [(_ name ...) (ftype-ref c-value (as name ...) slot)]))
    (define (parts items count) (read-values (make-ftype-pointer c-value items) count procedure-of))
    (case (vector-ref tags (ftype-ref c-value (tag) slot))
      [(boolean) (not (zero? (field boolean)))]
      [(integer) (field integer)]
      [(natural) (field natural)]
      [(real) (field real)]
      [(text) (read-text (field text data) (field text length))]
      [(tuple) (list->vector (parts (field parts items) (field parts count)))]
      [(list) (parts (field parts items) (field parts count))]
      [(data)
       (list->vector (cons (string->symbol (c-string (field data name)))
                           (parts (field data items) (field data count))))]
      [(handle) (procedure-of (field handle))]
      [(array)
       (let ([type (number->type (field array element))])
         (make-unboxed type
                       (read-bytes (field array data) (* (field array length) (type-size type)))))]))

  (define (read-values first count procedure-of)
    (map (lambda (position) (read-value (value-at first position) procedure-of)) (iota count))))
