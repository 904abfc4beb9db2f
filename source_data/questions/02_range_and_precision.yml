questions:
  - id: gap-counter
    kind: choice
    let:
      count: float(np.cumsum(np.ones(1000, ml_dtypes.bfloat16))[-1])
    ask: >-
      Make a guess. What does the counter hold at the end?
    keep_order: true
    choices:
      - text: Exactly 1000
        right: count == 1000
        reason: >-
          bfloat16 can store 1000. But the counter must also pass through every number on the way.
      - text: Close to 1000, but not exactly
        right: 0 < abs(count - 1000) < 100
        reason: >-
          That would be so if the errors were random. Here the same error happens again and again.
      - text: Far less than 1000
        right: count < 500
      - text: Infinity
        right: count == inf
        reason: With 8 exponent bits, bfloat16 reaches far beyond 1000.
    hint: >-
      bfloat16 has 7 mantissa bits. Can it store every whole number up to 1000?
    worked: >-
      **Far less.** It stops at {count}. The next sections show why.

  - id: gap-count
    kind: number
    variants: [{name: bfloat16, low: 1}, {name: float16, low: 1}, {name: bfloat16, low: 1024}]
    let:
      fmt: get_format(name)
      m: fmt.mantissa_bits
    ask: >-
      {name} has {m} mantissa bits. How many of its values are at least {low} and below {2 * low}?
    answer: int(encode(2 * low, fmt)) - int(encode(low, fmt))
    mistakes:
      - value: m
        reason: That is the number of bits. Each bit doubles the number of patterns.
      - value: 2**m - 1
        reason: That is the largest M. Count M = 0 too, which gives {low} itself.
      - value: 2**m + 1
        reason: Leave out {2 * low}. It belongs to the next power.
      - value: 2 ** (m + 1)
        reason: The leading 1 never changes, so it adds no patterns.
    hint: They all have the same sign and power. How many patterns do {m} bits make?
    worked: >-
      There is one value for each mantissa, so 2^{m} = **{2**m}**.

  - id: gap-size
    kind: number
    variants:
      - {name: bfloat16, low: 256}
      - {name: bfloat16, low: 4096}
      - {name: float16, low: 256}
      - {name: float16, low: 32768}
    let:
      fmt: get_format(name)
      gap: explain(low, fmt).above.value - low
      count: fmt.values_per_binade
    ask: >-
      What is the gap between {name} values from {low} to {2 * low}?
    answer: gap
    tolerance: exact
    mistakes:
      - value: fmt.eps
        reason: That is the gap from 1 to 2. This stretch is {low} times as long.
      - value: 2 * gap
        reason: The stretch ends at {2 * low}, but it is only {low} long.
      - value: gap / 2
        reason: That is the gap just below {low}. It doubles at {low}.
      - value: count
        reason: That is how many values there are. How far apart are they?
    hint: The stretch is {low} long, and {count} values share it evenly.
    worked: >-
      {count} values share a stretch of {low}, so the gap is {low} / {count} = **{gap}**.
    drawn:
      from:
        name: ("bfloat16", "float16")
        x: "[round(1.05**k) for k in range(100, 226)]"
        low: "[2 ** int(math.log2(x))]"
      where: 1.01 * low < x < 1.99 * low
      ask: What is the gap between neighbouring {name} values near {x}?
      hint: The stretch from {low} to {2 * low} is {low} long, and {count} values share it evenly.
      worked: >-
        {x} lies between {low} and {2 * low}. {count} values share that stretch, so the gap is
        {low} / {count} = **{gap}**.

  - id: gap-nearest
    kind: number
    variants: [{a: 256, b: 0.75}, {a: 256, b: 1.5}, {a: 512, b: 3}, {a: 1024, b: 3}]
    let:
      above: explain(a, bfloat16).above.value
      result: round_to(a + b, bfloat16)
    ask: What is {a} + {b} in bfloat16?
    answer: result
    mistakes:
      - value: a + b
        reason: That is the true sum, but bfloat16 has no value there.
      - value: math.ceil(a + b)
        when: b < 1
        reason: That is the nearest whole number. bfloat16 skips it, because the gap here is 2.
      - value: a + above - result
        reason: That is one of the two neighbours of {a + b}. The other is nearer.
    hint: The neighbours of {a + b} are {a} and {above}.
    worked: >-
      The true sum is {a + b}. It is {b} from {a} and {above - a - b} from {above}, so the result
      is **{result}**.
    drawn:
      from:
        a: range(264, 2040, 24)
        b: "[k * 2 ** int(math.log2(a)) / 1024 for k in (2, 3, 5, 6, 7)]"

  - id: gap-tie
    kind: number
    variants: [{a: 258}, {a: 260}, {a: 262}, {a: 264}]
    let:
      field: explain(a, bfloat16).mantissa_field
      half: 2 ** int(math.log2(a)) // 256
      above: a + 2 * half
      result: round_to(a + half, bfloat16)
    ask: >-
      Suppose the counter had started at {a}. What is {a} + 1 in bfloat16?
    answer: result
    mistakes:
      - value: a + half
        reason: bfloat16 has no {a + half}. It must choose between {a} and {above}.
      - value: a + above - result
        reason: >-
          Both neighbours are even numbers. It is the *mantissa* that must be even, and at
          {a + above - result} it is odd.
    hint: >-
      M is 0 at {256 * half}, and rises by one with each step of {2 * half}. What is it at {a} and at
      {above}?
    worked: >-
      {a + half} is a tie between {a}, with M = {field}, and {above}, with M = {field + 1}. The even
      mantissa wins, so the result is **{result}**.
    drawn:
      from:
        a: "[*range(266, 510, 2), *range(516, 1020, 4)]"
      ask: What is {a} + {half} in bfloat16?

  - id: gap-worst-error
    kind: number
    variants: [{name: bfloat16, x: 257}, {name: float16, x: 2049}, {name: bfloat16, x: 65792}]
    let:
      stored: round_to(x, name)
      share: (x - stored) / x
    ask: >-
      {name} stores {x} as {stored}. That is as bad as its rounding gets: half a gap, at the
      very start of a stretch. What is the relative error, in percent?
    answer: 100 * share
    tolerance: 2 digits
    unit: "%"
    mistakes:
      - value: share
        reason: That is the share. Multiply it by 100 for percent.
      - value: 200 * share
        reason: That is a whole gap. The number moved by only half of one.
      - value: x - stored
        reason: That is how far the number moved. Divide it by the number.
    hint: Divide the error, {x - stored}, by {x}.
    worked: >-
      {x - stored} / {x} = {share:.3g}, which is **{100 * share:.2g}%**.
    drawn:
      from:
        name: ("bfloat16", "float16")
        x: range(261, 1500, 7) if name == "bfloat16" else range(2051, 12000, 57)
      let:
        share: abs(x - stored) / x
      ask: >-
        {name} stores {x} as {stored}. What is the size of the relative error, in percent?
      mistakes:
        - value: share
          reason: That is the share. Multiply it by 100 for percent.
        - value: abs(x - stored)
          reason: That is how far the number moved. Divide it by the number.
      hint: Divide the error, {abs(x - stored)}, by {x}.
      worked: >-
        {abs(x - stored)} / {x} = {share:.3g}, which is **{100 * share:#.2g}%**.

  - id: gap-update
    kind: choice
    variants: [{update: 1e-7}, {update: 0.001}]
    let:
      stored: round_to(update, bfloat16)
      result: round_to(1 + stored, bfloat16)
    ask: >-
      A weight is 1 and its update is {np.format_float_positional(update)}. Both are bfloat16.
      What happens when you add them?
    choices:
      - text: The weight stays 1, because the update is stored as 0
        right: stored == 0
        reason: >-
          The update has its own exponent, so it is stored well, as {stored:.4g}. Look at the sum.
      - text: The weight stays 1, because the sum rounds back to 1
        right: stored > 0 and result == 1
      - text: The weight grows by about {np.format_float_positional(update)}
        right: 1 < result < 1 + 2 * update
        reason: bfloat16 has no value there. The gap above 1 is 1/128.
      - text: The weight moves up to the next bfloat16
        right: result == 1 + bfloat16.eps
        reason: That needs an update of more than half the gap, which is 1/256.
    hint: Take two steps. Can bfloat16 store the update alone? And which value is nearest to the sum?
    worked: >-
      **The sum rounds back to 1.** The update is stored as {stored:.4g}, which is fine. But it is
      less than half the gap above 1, so 1 is still the nearest value.

  - id: gap-largest
    kind: bits
    variants: [{name: float16}, {name: bfloat16}]
    format: name
    let:
      fmt: get_format(name)
      top: explain(fmt.max, fmt)
    ask: Set the bits of the largest finite {name}.
    answer: top.bits
    mistakes:
      - value: fmt.sign_mask - 1
        reason: An exponent of all ones is special. With this mantissa it means NaN.
      - value: 2 * fmt.sign_mask - 1
        reason: An exponent of all ones is special, and this is a NaN. The sign bit should be 0, too.
      - value: encode(inf, fmt)
        reason: That is inf. You want the pattern just before it.
      - value: top.bits - top.mantissa_field
        reason: The exponent is right. Now make the significand as large as it can be.
      - value: top.bits + fmt.sign_mask
        reason: That is the most negative value. Clear the sign bit.
      - value: fmt.sign_mask // 2 - 1
        reason: You cleared the first exponent bit, which is worth the most. Clear the last one.
    hint: Take the largest exponent field that is not all ones, and the largest mantissa.
    worked: >-
      `{top.bit_string}`. The exponent field is {top.exponent_field} and the mantissa is full, so
      the value is just under 2 × 2^{top.exponent}: **{top.value:.5g}**.

  - id: gap-smallest
    kind: number
    variants: [{name: float16}, {name: bfloat16}, {name: float32}]
    let:
      fmt: get_format(name)
      m: fmt.mantissa_bits
    ask: >-
      {name} has {m} mantissa bits, and its lowest power is {fmt.emin}. Its smallest positive value
      is 2^n. What is n?
    answer: int(math.log2(fmt.smallest_subnormal))
    mistakes:
      - value: fmt.emin
        reason: That is the smallest *normal* value. Subnormals go lower.
      - value: fmt.emin - m - 1
        reason: One too low. Subnormals keep the power {fmt.emin}, although their field is 0.
      - value: fmt.emin - 1
        reason: Subnormals keep the power {fmt.emin}. It is the significand that shrinks.
      - value: m - fmt.emin
        reason: The value is far below 1, so n is negative.
    hint: Take the subnormal with M = 1. Its significand is 1/2^{m}.
    worked: >-
      With M = 1 the value is 2^-{m} × 2^{fmt.emin}, about {fmt.smallest_subnormal:.1g}. So n is
      **{fmt.emin - m}**.
    slips:
      - value: 2**answer
        any_power_of_two: true
        note: Type only the power n, and not the value 2^n.
    drawn:
      from:
        exponent_bits: range(3, 11)
        mantissa_bits: range(2, 24)
      where: (exponent_bits, m) not in [(5, 10), (8, 7), (8, 23)]
      let:
        fmt: Format(exponent_bits, mantissa_bits)
      ask: >-
        A format with subnormals has {m} mantissa bits, and its lowest power is {fmt.emin}. Its smallest
        positive value is 2^n. What is n?

skip_test:
  - id: gap-skip-size
    kind: number
    variants: [{x: 1000}, {x: 5000}]
    let:
      stored: explain(x, bfloat16)
      gap: stored.above.value - stored.value
    ask: How far apart are neighbouring bfloat16 values near {x}?
    answer: gap
    worked: >-
      The power is {stored.exponent} and there are 7 mantissa bits, so the gap is
      2^({stored.exponent} − 7) = **{gap}**.

  - id: gap-skip-tie
    kind: number
    variants: [{a: 2050}, {a: 2052}]
    let:
      result: round_to(a + 1, float16)
    ask: What is {a} + 1 in float16?
    answer: result
    worked: >-
      The gap is 2, so {a + 1} is a tie. The neighbour with the even mantissa is **{result}**.

  - id: gap-skip-absorbed
    kind: choice
    let:
      result: float(np.cumsum(np.array([1] + 1000 * [0.001], ml_dtypes.bfloat16))[-1])
    ask: A bfloat16 weight starts at 1. You add 0.001 to it a thousand times. Where does it end?
    keep_order: true
    choices:
      - text: At 1
        right: result == 1
      - text: Somewhere between 1 and 2
        right: 1 < result < 2
        reason: Each sum is rounded before the next one. Does the first addition get anywhere?
      - text: At 2, or a little above
        right: result >= 2
        reason: That is the true sum. But 0.001 is less than half the gap above 1.
    worked: >-
      **At 1.** The gap above 1 is 1/128, so 1.001 rounds back to 1 every time.

  - id: gap-skip-subnormal
    kind: bits
    format: float16
    ask: Set the bits of the smallest positive float16.
    answer: encode(float16.smallest_subnormal, float16)
    mistakes:
      - value: encode(float16.smallest_normal, float16)
        reason: That is the smallest normal value. Subnormals go lower.
    worked: >-
      `{explain(float16.smallest_subnormal, float16).bit_string}`, the subnormal 2^-24.
