#!chezscheme
;; Run in the root of the repository. It stops at the first failure.
(import (chezscheme) (kikori))

(define-syntax gives
  (syntax-rules ()
    [(_ expression expected ...)
     (let ([found (call-with-values (lambda () expression) list)])
       (unless (equal? found (list expected ...)) (error 'gives "wrong values" 'expression found)))]))

(define-syntax raised
  (syntax-rules () [(_ expression) (guard (it [else it]) expression 'nothing)]))

(define (contains? text words)
  (let ([size (string-length words)])
    (exists (lambda (at) (string=? words (substring text at (+ at size))))
            (iota (max 0 (+ 1 (- (string-length text) size)))))))

(define-syntax fails
  (syntax-rules ()
    [(_ expression kind? words)
     (let ([it (raised expression)])
       (unless (and (kind? it) (contains? (condition-message it) words))
         (error 'fails "wrong failure" 'expression
                (if (message-condition? it) (condition-message it) it))))]))

(define (f32 . numbers)
  (let ([bytes (make-bytevector (* 4 (length numbers)))])
    (for-each (lambda (at number) (bytevector-ieee-single-native-set! bytes (* 4 at) (inexact number)))
              (iota (length numbers)) numbers)
    bytes))

(define (collect-all) (collect (collect-maximum-generation)))

;; Kernels on bytevectors.
(let* ([audio (load-module "examples/Audio.hs" 'threads 1)]
       [widen (module-function audio "widen")]
       [biquad! (module-function! audio "biquad")]
       [samples (f32 1 0 0)])
  (gives (module-signature audio "widen") '(f32 (f32) (f32)) '((f32) (f32)))
  (gives (widen 2 (f32 1 4) (f32 3 0)) (f32 0 6) (f32 4 -2))
  (gives (widen 1/2 (f32) (f32)) (f32) (f32))
  (gives ((module-function audio "rms") (f32 3 -3)) 3.0)
  (gives (biquad! 1 0 0 -0.5 0 0 0 samples samples) 0.125 0.0)
  (gives samples (f32 1 0.5 0.25))
  (fails (widen 2 samples) assertion-violation? "parameters")
  (fails (widen 2 samples (bytevector 1 2 3)) assertion-violation? "whole number of elements")
  (fails (widen "wide" samples samples) kikori-error? "argument 1 must be a scalar")
  (fails (biquad! 1 0 0 0 0 0 0 samples (f32 0)) kikori-error? "must have 3 elements")
  (fails (module-function audio "gian") kikori-error? "no function `gian`"))

(let ([text (compile-module "Text.hs" "twice x = x + x" 'device "portable")])
  (gives ((module-function text "twice") 4) 8.0)
  (gives ((module-function text "twice" 'u8) 200) 144)
  (fails ((module-function text "twice" 'u8) 256) kikori-error? "does not fit"))

(fails (load-module "Missing.hs") kikori-error? "cannot read Missing.hs")
(fails (compile-module "Bad.hs" "y = z") kikori-error? "Bad.hs:1:5")
(fails (compile-module "A.hs" "" 'speed 11) assertion-violation? "no such option")

;; Native procedures.
(define natives (load-module "bindings/c/tests/Natives.hs"))
(define descend (module-function natives "descend"))
(define depth 0)
(define deepest 0)
(define at-the-bottom (lambda () (raise 'negative)))

(register-native! natives "nest"
  (lambda (f n)
    (when (negative? n) (at-the-bottom))
    (fluid-let ([depth (+ depth 1)])
      (set! deepest (max deepest depth))
      (when (= depth 50) (collect-all))
      (+ (* 3 n) (f n)))))

(gives (descend 0 100) (* 3 5050))
(gives deepest 100)
(fails (descend 1 100) kikori-error? "Natives.hs:14:")
(gives (raised (descend 2 100)) 'negative)
(fails (call/cc (lambda (out) (fluid-let ([at-the-bottom (lambda () (out 0))]) (descend 2 100))))
       assertion-violation? "cannot leave")
(gives (descend 0 10000) (* 3 50005000))
(gives depth 0)

(define kept #f)
(register-native! natives "through"
  (lambda (f mixture)
    (set! kept f)
    (gives (vector-ref mixture 0) "\x6728;\x0;wood")
    (gives (vector-ref mixture 1) '(#(Nothing) #(Just #(Dot)) #(Just #(Box 0.5 (-128 127)))))
    (f mixture)))
(gives ((module-function natives "survives") 0.5) #t)
(fails (kept 1) assertion-violation? "outlived")

(register-native! natives "backwards"
  (lambda (vector)
    (collect-all)
    (let ([words (bytevector->uint-list (unboxed-bytes vector) (native-endianness) 4)])
      (make-unboxed (unboxed-type vector)
                    (uint-list->bytevector (reverse words) (native-endianness) 4)))))
(gives ((module-function natives "mirror") (f32 1 2 3)) (f32 3 2 1))
(let ([output (f32 0 0)])
  (gives ((module-function! natives "mirror") (f32 1 2) output))
  (gives output (f32 2 1)))

(register-native! natives "orElse"
  (lambda (f otherwise) (guard (it [(kikori-error? it) otherwise]) (f '#()))))
(gives ((module-function natives "rescued") -5) -5)

(register-native! natives "perform" (lambda (action) (action)))
(gives (run-main natives) 7)

;; A module is freed once nothing but its own native procedure mentions it.
(let ([watch (make-guardian)])
  (let ([it (compile-module "A.hs" "x = 1")])
    (register-native! it "self" (lambda () it))
    (watch it))
  (collect-all)
  (compile-module "B.hs" "x = 2")
  (gives (not (watch)) #f))

(display "The Scheme tests pass.\n")
