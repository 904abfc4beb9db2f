questions:
  - id: case-t5
    kind: choice
    let:
      true_value: 300 * 220 + 20 * 12
    proof: round_to(true_value, float16) == inf
    ask: The last step runs in float32, and still gives NaN. What went wrong first?
    choices:
      - text: "`x @ w` overflowed"
        right: true
      - text: "`h * h` overflowed"
        reason: That step is in float32, which holds the square of any finite float16.
      - text: The divisor underflowed to 0
        reason: Dividing by 0 could not give the 0 that you see in the second entry.
      - text: The cast to float32 lost digits
        reason: Every float16 is also a float32, so that cast is exact.
    hint: Work out 300 × 220 + 20 × 12. Which format has to hold it?
    worked: >-
      The first output should be {true_value}, which is **beyond float16**. It becomes inf, and
      stays inf in float32. The last step computes inf / inf.
    drawn:
      from:
        name: ("float16", "float32")
        x: range(12, 400, 23)
        w: (7, 13, 90, 170, 240, 310, 380, 450)
      where: abs(true_value - 65504) > 500 and abs(true_value - 256) > 10
      let:
        true_value: x * w
        h: np.float16(x) * np.float16(w)
        square: h.astype(name) ** 2
      ask: >-
        A layer computes `h = x * w` in float16, with x = {x} and w = {w}. It then computes
        `h / np.sqrt(h * h)` in {name}. What comes out?
      proof: "true"
      keep_order: true
      choices:
        - text: 1, as it should
          right: square < inf
          reason: Compare `h`, and then `h * h`, with the largest value of the format that holds it.
        - text: NaN, because `x * w` overflowed
          right: h == inf
          reason: "`x * w` is {true_value}, which fits in float16."
        - text: 0, because `h * h` overflowed
          right: h < inf and square == inf
          reason: >-
            {"`h` is inf before it is squared, and inf / inf is not 0." if h == inf
            else "The square fits in " + name + "."}
        - text: NaN, because `h * h` overflowed
          reason: >-
            {"`h` is inf before it is squared." if h == inf
            else "Even if it did, a finite `h` divided by inf would be 0."}
      hint: Work out `x * w` and then its square. Which format has to hold each?
      worked: >-
        `h` should be {true_value}.
        {"That is beyond float16, so the last step is inf / inf, which is **NaN**." if h == inf
        else "It fits, but its square is beyond float16, and h / inf is **0**." if square == inf
        else "It fits, and so does its square. The result is **1**."}

  - id: case-tanh
    kind: number
    let:
      first: next(n for n in range(100) if np.isinf(np.exp(np.float32(2 * n))))
    ask: >-
      Find the step that fails. Then test your diagnosis: what is the smallest whole number for
      which this `fast_tanh` gives NaN in float32?
    answer: first
    mistakes:
      - value: "89"
        reason: "`exp` overflows from 89, but the formula hands it 2x."
      - value: first - 1
        reason: Twice that is 88, and e^88 still fits in float32.
      - value: "6"
        reason: That would be the answer in float16. This array is float32.
    hint: In float32, `exp` overflows above 88.7. What is inf / inf?
    worked: >-
      `exp(2 * x)` overflows once 2x is above 88.7, so from x = **{first}**. The formula then
      computes inf / inf.
    drawn:
      from:
        gain: "[k / 100 for k in range(11, 300)]"
      where: 0.1 < limit % 1 < 0.9
      let:
        first: math.ceil(math.log(float32.max) / (2 * gain))
        limit: math.log(float32.max) / (2 * gain)
      ask: >-
        A float32 kernel computes tanh(u) as `(e - 1) / (e + 1)`, with `e = np.exp(2 * u)`. `exp` overflows
        above 88.72. A layer passes u = {gain} × x. What is the smallest whole x that gives NaN?
      mistakes:
        - value: first - 1
          reason: That hands `exp` {2 * gain * (first - 1):.2f}, which still fits.
        - value: math.ceil(2 * limit)
          reason: The formula hands `exp` twice u.
      worked: >-
        `exp` gets 2 × {gain} × x, which passes 88.72 at x = {limit:.1f}. From **{first}** on, the formula
        computes inf / inf.

  - id: case-clamp
    kind: choice
    proof: np.clip(np.float32(1), 1e-9, 1 - 1e-9) == 1 and np.float32(1e-9) > 0
    ask: The prediction is perfect, and it was clamped. Why is the loss NaN?
    choices:
      - text: The upper limit is stored as exactly 1
        right: true
      - text: The lower limit underflows to 0
        reason: float32 stores 1e-9 well. Its normal numbers reach down to about 1e-38.
      - text: "`np.log(1)` is NaN"
        reason: The logarithm of 1 is 0. Look at the other logarithm.
      - text: "`np.clip` leaves the ends of the range alone"
        reason: It moves every value that lies beyond its limits. What are the limits in float32?
    hint: How wide is the gap between 1 and the float32 just below it?
    worked: >-
      The gap below 1 is {float32.eps / 2:.0e}, so 1 − 1e-9 **rounds to 1**. The clamp does
      nothing, and the second term is 0 × ln 0, or 0 × −inf.
    drawn:
      from:
        name: ("bfloat16", "float16", "float32")
        epsilon: >-
          [float(f"{d}e-{k}") for d in range(1, 10)
          for k in {"bfloat16": range(2, 6), "float16": range(2, 7), "float32": range(5, 12)}[name]]
      where: not 0.8 < epsilon / half_gap < 1.25
      let:
        half_gap: get_format(name).eps / 4
        is_one: round_to(1 - epsilon, name) == 1
      ask: >-
        A {name} prediction `p` is 1, and so is its label `y`. It is clamped to between {epsilon} and
        1 − {epsilon}, in {name}. What is the loss, `-(y * log(p) + (1 - y) * log(1 - p))`?
      keep_order: true
      choices:
        - text: A small finite number
          right: not is_one
          reason: That needs an upper limit below 1. What does {name} store for 1 − {epsilon}?
        - text: NaN, because the upper limit is stored as exactly 1
          right: is_one
          reason: "{epsilon} is more than half the gap below 1, so the limit stays below 1."
        - text: NaN, because the lower limit is stored as 0
          reason: The lower limit plays no part when `p` is 1, and {name} does not round it to 0.
        - text: "`inf`, because log 0 is −inf"
          reason: If that logarithm is −inf, it is multiplied by 1 − y, which is 0. That gives NaN.
      hint: How wide is the gap between 1 and the {name} just below it?
      worked: >-
        Half the gap below 1 is {half_gap:.2g}, and {epsilon} is {"less" if is_one else "more"} than that.
        {"The limit rounds to 1, and the second term is 0 × −inf, which is **NaN**." if is_one
        else "The limit stays below 1, so both logarithms and the loss are **finite**."}

  - id: case-adam
    kind: choice
    proof: np.float16(1e-4) ** 2 == 0 and np.float16(1e-8) == 0 and np.float16(1e-4) > 0
    ask: Why does the gradient 1e-4 give a step of inf?
    choices:
      - text: Its square and the epsilon both become 0
        right: true
      - text: The gradient itself becomes 0
        reason: float16 holds 1e-4. A gradient of 0 gives the NaN in the third entry.
      - text: Its square becomes 0, and 1e-4 / 1e-8 overflows
        reason: That would be 10000, which fits. Does the epsilon survive in float16?
      - text: The learning rate is too high
        reason: No learning rate has been applied yet.
    hint: float16 stores anything below about 3e-8 as 0. Which numbers here are that small?
    worked: >-
      The square is 1e-8, and so is the epsilon. **Both underflow**, so the step is 1e-4 / 0.

  - id: case-average
    kind: choice
    proof: round_to(1.001, bfloat16) == 1 and round_to(0.001, bfloat16) > 0
    ask: After 1,000 steps toward 2, the average is still 1. Why?
    choices:
      - text: Each step is under half the gap at 1
        right: true
      - text: A step of 0.001 underflows in bfloat16
        reason: bfloat16 has nearly float32's range. On its own, 0.001 is stored well.
      - text: It needs more steps
        reason: Each step starts from exactly 1 again, so a million would do no better.
      - text: The rounding errors cancel the steps by chance
        reason: There is no chance here. The very same rounding happens at every step.
    hint: What is the next bfloat16 after 1? Which is nearer to 1.001?
    worked: >-
      The gap after 1 is {bfloat16.eps}. A step of 0.001 is **less than half of it**, so 1.001
      rounds back to 1 every time.
    drawn:
      from:
        start: (1.5, 3, 5, 7, 12, 20)
        target: (start + 1, start + 2, start + 5)
        rate: (0.0005, 0.001, 0.002, 0.004, 0.005, 0.01, 0.02, 0.03, 0.05)
      where: not 0.8 < step / half_gap < 1.25
      let:
        step: rate * (target - start)
        half_gap: (explain(start, bfloat16).above.value - start) / 2
        moves: round_to(start + step, bfloat16) > start
      ask: >-
        A bfloat16 `average` is {start}. What does one step of `average += {rate} * ({target} - average)`
        do to it?
      keep_order: true
      choices:
        - text: It moves up
          right: moves
          reason: The step is {step:.3g}. Which bfloat16 is nearest to the sum?
        - text: Nothing, because the step is under half the gap
          right: not moves
          reason: Half the gap at {start} is only {half_gap:.2g}.
        - text: Nothing, because the step underflows to 0
          reason: bfloat16 has nearly float32's range. On its own, {step:.3g} is stored well.
      hint: Compare the step with half of bfloat16's gap at {start}.
      worked: >-
        The step is {step:.3g}, and half the gap at {start} is {half_gap:.2g}. So the average
        {"**moves up**" if moves else "**stays where it is**, now and on every later step"}.

  - id: case-mean
    kind: number
    variants: [{millions: 40}, {millions: 100}]
    let:
      stall: 2 / float32.eps
    ask: >-
      Work out what happened to the sum. Then test your diagnosis: what mean would {millions}
      million rows of ones give?
    answer: stall / (millions * 1e6)
    tolerance: 2 digits
    mistakes:
      - value: "1"
        reason: That is the true mean. What sum does a mean of 0.8388608 imply?
      - value: stall / 20e6
        reason: The sum does not lose a fixed share. It stops growing altogether.
    hint: Multiply 0.8388608 by 20 million. The result is a power of two. What is the gap there?
    worked: >-
      The sum stops at 2^24 = {stall}, where the gap is 2 and adding 1 changes nothing. Divided by
      {millions} million, that is **{stall / (millions * 1e6):#.2g}**.
    drawn:
      from:
        millions: range(21, 300)
      ask: >-
        A float32 running sum adds {millions} million ones, one at a time. It is then divided by their
        number. What mean comes out?
      mistakes:
        - value: "1"
          reason: That is the true mean. The sum stops growing once adding 1 is a tie that rounds back.
        - value: stall / (millions * 2e6)
          reason: At 2^23 the gap is 1, so adding 1 still works.
      hint: At which power of two does float32's gap reach 2?

  - id: case-distance
    kind: choice
    proof: round_to(10001**2, float32) == 10001**2 - 1 and round_to(10001, float32) == 10001
    ask: The points are 1 apart. Why is the distance 0?
    choices:
      - text: The squares are rounded, and the answer was in the lost digits
        right: true
      - text: float32 stores 10001 as 10000
        reason: float32 holds every whole number up to 2^24, about 16 million.
      - text: The squares overflow
        reason: They are about 1e8, and float32 reaches 3.4e38. An overflow would give inf or NaN.
      - text: The result underflows
        reason: The result should be 1, which is nowhere near the bottom of the range.
    hint: 10001 squared is 100020001. How wide is float32's gap there?
    worked: >-
      The gap near 1e8 is 8, so `b @ b` **is rounded** from {10001**2} to
      {round_to(10001**2, float32)}. That last 1 was the whole answer. The rest cancels.

  - id: case-shrink
    kind: choice
    proof: >-
      round_to(257.9, bfloat16, mode="toward_zero") == 256
      == -round_to(-257.9, bfloat16, mode="toward_zero")
    ask: Each conversion is off by less than 0.8%. Why is so much lost in the end?
    choices:
      - text: Every error points toward zero
        right: true
      - text: bfloat16 is too coarse for 72 additions, however you round
        reason: Errors of both signs would mostly cancel. These do not.
      - text: The updates are mostly negative
        reason: They are as often positive, and the float32 copy gets the very same ones.
      - text: Small entries underflow to 0
        reason: The entries are about 10 in size, and bfloat16 reaches below 1e-38.
    hint: Can dropping mantissa bits ever make a number larger in size?
    worked: >-
      Dropping bits **always moves toward zero**, or not at all. So the errors never cancel, and
      each of the 72 conversions takes a little more.

  - id: case-flat
    kind: choice
    let:
      gap: 65536 * bfloat16.eps
    proof: round_to(65536 + 200, bfloat16) == 65536
    ask: The inputs are float32. Why are the three angles equal?
    choices:
      - text: bfloat16's gap at 65536 is larger than their differences
        right: true
      - text: 65536 is past bfloat16's largest value
        reason: You are thinking of float16, and that would give inf. bfloat16 reaches 3.4e38.
      - text: float32 cannot tell these positions apart
        reason: float32 holds every whole number up to 2^24.
      - text: The speed was rounded
        reason: The speed is 1, which bfloat16 stores exactly.
    hint: bfloat16 has 128 values from 65536 up to 131072. How far apart are they?
    worked: >-
      **The gap at 65536 is {gap}**, so the product rounds all three positions to 65536. Converting
      the result to float32 cannot bring the difference back.

  - id: case-block
    kind: choice
    proof: np.isnan(np.float32(0) / (np.float32(0) / 448)) and round_to(0, e4m3) == 0
    ask: Why does the second block turn into NaN?
    choices:
      - text: Its scale is 0
        right: true
      - text: E4M3 has no zero
        reason: It has one. The format with no zero is E8M0.
      - text: Its values pass 448, and E4M3 has no inf
        reason: That is one way to get NaN in E4M3, but this block holds nothing large.
      - text: The first block's peak sets its scale
        reason: Each row has a scale of its own. With a shared one, zeros would stay zeros.
    hint: Work out that block's scale. What is then divided by what?
    worked: >-
      Its peak is 0, so **its scale is 0**. Each value becomes 0 / 0, before E4M3 is even involved.

  - id: case-gibberish
    kind: choice
    proof: np.round(0.3 / (100 / 127)) == 0
    ask: Nearly half of the output is missing. Where did it go?
    choices:
      - text: The three small activations became 0
        right: true
      - text: The 100 was clipped
        reason: The scale is chosen so that the peak lands on 127. It is the best kept of all.
      - text: The weight 0.008 became 0
        reason: The weights' scale is 1 / 127, about 0.0079. So 0.008 is stored as 1, and kept well.
      - text: The sum overflowed 8 bits
        reason: The values are floats again before they are multiplied and added.
    hint: The scale of `x` is 100 / 127. Which whole number is nearest to 0.3 divided by that?
    worked: >-
      The 100 makes the scale {100 / 127:.2f}. Anything under half of that rounds to 0, so **the
      three small activations vanish**, with their share of the output.
    drawn:
      from:
        peak: range(30, 400, 7)
        small: >-
          [[round(peak / 254 * size, 2) for size in (0.2, 0.45, 0.8, 1.3, 2.1, 3.4)[k : k + 3]]
          for k in range(4)]
      let:
        lost: int((floatbook.quantize([peak, *small], "int8").dequantize() == 0).sum())
      ask: >-
        The activations {[*small, peak]} go into INT8, with one scale and no zero point. How many of them
        come back as 0?
      keep_order: true
      choices:
        - text: None
          right: lost == 0
          reason: &half-the-scale A value becomes 0 if it is under *half* of the scale, {peak} / 127.
        - {text: One, right: lost == 1, reason: *half-the-scale}
        - {text: Two, right: lost == 2, reason: *half-the-scale}
        - {text: Three, right: lost == 3, reason: *half-the-scale}
      hint: The scale is {peak} / 127. Which whole number is nearest to each value divided by that?
      worked: >-
        The {peak} makes the scale {peak / 127:.3g}. Anything under half of that, {peak / 254:.3g}, rounds
        to 0. That is **{("none", "one", "two", "three")[lost]}** of these.

skip_test:
  - id: case-skip-clamp
    kind: number
    let:
      p: np.clip(np.float16(1), 1e-7, 1 - 1e-7)
    ask: >-
      A float16 probability `p` is 1. You clamp it to at most `1 - 1e-7`. What is `np.log(1 - p)`?
      You may answer with a number, `inf`, `-inf` or `nan`.
    answer: np.log(1 - p)
    mistakes:
      - value: nan
        reason: The logarithm of 0 is not NaN. The NaN comes if you multiply it by 0.
    worked: In float16 the limit rounds to 1, so this is the logarithm of 0, **−inf**.

  - id: case-skip-bias
    kind: choice
    proof: round_to(1.007, bfloat16, mode="toward_zero") == 1 < round_to(1.007, bfloat16)
    ask: >-
      A bfloat16 layer is always within one gap of the truth. Yet after many layers, the activations
      are all too small in size. What do you suspect?
    choices:
      - text: The conversion drops bits without rounding
        right: true
      - text: Ties go to even
        reason: That rule sends ties up as often as down.
      - text: Overflow
        reason: That would leave inf or NaN behind.
    worked: Errors that all point toward zero are the mark of **truncation**.

  - id: case-skip-repair
    kind: choice
    proof: round_to(math.tanh(10), float32) == 1
    ask: Which of these changes ends a NaN and also gives the right answer?
    choices:
      - text: Clamp the input of tanh to ±10
        right: true
      - text: Clamp a squared distance that came out negative to 0
        reason: The NaN goes, but the digits that cancelled are still lost.
      - text: Pass the result of inf / inf through `np.nan_to_num`
        reason: That gives 0, whatever the true ratio was.
    worked: In float32, **tanh is already ±1** at ±10, so the clamp loses nothing.

  - id: case-skip-stall
    kind: number
    ask: >-
      A float32 running total adds 1 at a time, from 0. It stops growing at 2^n. What is n?
    answer: float32.mantissa_bits + 1
    mistakes:
      - value: "23"
        reason: At 2^23 the gap is 1, so adding 1 still works.
    worked: At 2^**24** the gap is 2. Adding 1 is a tie, which goes back to the even neighbour.
    slips:
      - value: 2**answer
        any_power_of_two: true
        note: Type only the power n, and not the value 2^n.
