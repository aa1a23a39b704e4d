; One operation in several forms. `dagsel trace` shows the rule and the variant that each gets.
define i32 @variants(i32 %a, i32 %b) {
  %rr = sub i32 %a, %b
  %ri = add i32 %rr, 7
  %ir = sdiv i32 100, %ri
  %small = icmp ult i32 %ir, %b
  %ii = select i1 %small, i32 3, i32 5
  ret i32 %ii
}
