define i32 @choices(i32 %a, float %x, float %y) {
  %less = fcmp ult float %x, %y
  %ri = select i1 %less, i32 %a, i32 9
  %big = icmp ugt i32 %ri, 100
  %ii = select i1 %big, i32 3, i32 5
  %same = icmp eq i32 %ii, %a
  %mask = sext i1 %same to i32
  ret i32 %mask
}
