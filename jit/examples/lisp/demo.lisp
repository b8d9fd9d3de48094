; Closures, lists, tail calls, exceptions and symbols.
(define (range from to)
  (if (< from to) (cons from (range (+ from 1) to)) (list)))

(define (map f items)
  (if items (cons (f (car items)) (map f (cdr items))) (list)))

(define (fold f total items)
  (if items (fold f (f total (car items)) (cdr items)) total))

(define (add a b) (+ a b))

(define (scale factor)
  (lambda (x) (* factor x)))

(define (count-down n)
  (if (= n 0) 0 (count-down (- n 1))))

(define (checked-divide a b)
  (if (= b 0) (raise (cons a b)) (/ a b)))

(print (map (scale 10) (range 1 6)))
(print (fold add 0 (range 1 101)))
(print (count-down 1000000))
(print (map (lambda (b) (try (checked-divide 12 b) error error)) (list 4 0 3)))
(print (let kept (join (quote un) (quote bar)) (list (symbols) kept (= kept (quote unbar)))))
