#!r6rs
;; Reads takes as S-expressions, and has Haskell level each to a peak that Scheme chooses.
;;
;;   scheme --libdirs PREFIX/share/kikori/scheme --program level.sps Takes.hs takes.scm
(import (rnrs) (kikori))

(define (list->f32 numbers)
  (let ([bytes (make-bytevector (* 4 (length numbers)))])
    (do ([rest numbers (cdr rest)] [at 0 (+ at 4)]) ((null? rest) bytes)
      (bytevector-ieee-single-native-set! bytes at (car rest)))))

(define (f32->list bytes)
  (do ([at (- (bytevector-length bytes) 4) (- at 4)]
       [numbers '() (cons (bytevector-ieee-single-native-ref bytes at) numbers)])
      ((negative? at) numbers)))

(define takes (load-module (cadr (command-line))))
(define level (module-function takes "level"))

(register-native! takes "target" (lambda (peak) (max 0.5 (min peak 1))))

(call-with-input-file (caddr (command-line))
  (lambda (port)
    (do ([take (read port) (read port)]) ((eof-object? take))
      (let-values ([(samples gain) (level (list->f32 (cddr take)))])
        (write `(take ,(cadr take) (gain ,gain) ,@(f32->list samples)))
        (newline)))))
