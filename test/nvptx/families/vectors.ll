define <2 x half> @packed(<2 x half> %a, <2 x half> %b) {
  %swapped = shufflevector <2 x half> %a, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %product = fmul <2 x half> %swapped, %b
  ret <2 x half> %product
}

define <2 x i32> @lanes(<2 x i32> %a, <2 x i32> %b) {
  %less = icmp slt <2 x i32> %a, %b
  %chosen = select <2 x i1> %less, <2 x i32> %a, <2 x i32> <i32 1, i32 2>
  ret <2 x i32> %chosen
}
