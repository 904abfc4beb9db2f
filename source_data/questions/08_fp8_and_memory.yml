questions:
  - id: fp8-steps
    kind: number
    variants:
      - {name: E4M3, powers: 2}
      - {name: E5M2, powers: 2}
      - {name: E4M3, powers: 4}
    let:
      fmt: get_format(name)
      values: decode(np.arange(256), fmt)
      each: 2**fmt.mantissa_bits
    ask: >-
      How many {name} values are there from 1 up to {2**powers}? Count 1, but not {2**powers}.
    answer: int(np.sum((values >= 1) & (values < 2**powers)))
    mistakes:
      - value: each
        reason: That many lie from 1 up to 2. The next power of two has as many again.
      - value: each * (2**powers - 1)
        reason: The gaps double at each power of two. From 2 to 4 there are only as many as from 1 to 2.
      - value: each * powers + 1
        reason: You counted {2**powers} as well.
    hint: Each exponent gives one value for each pattern of the {fmt.mantissa_bits} mantissa bits.
    worked: >-
      Each power of two holds 2^{fmt.mantissa_bits} = {each} values, and the span covers {powers} of
      them: **{each * powers}**.

  - id: fp8-largest
    kind: bits
    format: get_format(name)
    variants: [{name: E4M3}, {name: E5M2}]
    let:
      fmt: get_format(name)
    ask: Set the bits of the largest finite {name} number.
    answer: encode(fmt.max, fmt)
    mistakes:
      - value: 0b01111111
        reason: With every exponent and mantissa bit set, the pattern is NaN.
      - value: 0b01110111
        when: name == "E4M3"
        reason: >-
          That is 240, where the usual rules would end. E4M3 uses its top exponent for numbers too.
      - value: 0b01111000
        when: name == "E4M3"
        reason: That is 256, an ordinary number. A larger mantissa still fits.
      - value: 0b01111110
        when: name == "E5M2"
        reason: That works in E4M3. E5M2 keeps the whole top exponent for inf and NaN.
    hint: Start from all ones after the sign, and count down to the first pattern that is a number.
    worked: >-
      The largest is **`{explain(fmt.max, fmt).bit_string}`**. The pattern after it is
      {"inf" if fmt.has_inf else "NaN"}.

  - id: fp8-too-large
    kind: choice
    variants:
      - {near: 460, far: 2916}
      - {near: 470, far: 777}
    let:
      first: float(np.float32(near).astype(ml_dtypes.float8_e4m3fn))
      second: float(np.float32(far).astype(ml_dtypes.float8_e4m3fn))
    ask: >-
      E4M3 ends at 448, where its gaps are 32. `ml_dtypes` converts {near} and {far} to E4M3. What
      comes out?
    choices:
      - text: 448 and NaN
        right: first == 448 and math.isnan(second)
        reason: "{near} is more than half a gap past 448, so it does not round back."
      - text: NaN and NaN
        right: math.isnan(first) and math.isnan(second)
        reason: Rounding comes first, and {near} is less than half a gap past 448.
      - text: 448 and inf
        right: first == 448 and second == inf
        reason: E4M3 has no pattern for inf.
      - text: 448 and 448
        right: first == second == 448
        reason: Some libraries do that, but `ml_dtypes` does not stop at the largest value.
    hint: Round first, to a multiple of 32. If that is past 448, which special value is left?
    worked: >-
      Values up to 448 + 16 = 464 round to 448. Larger ones overflow, and with no inf they become
      NaN. So you get **{"448" if first == 448 else "NaN"} and NaN**.
    drawn:
      from:
        near: "[k / 4 for k in range(1760, 1950) if k != 4 * 464]"
        far: "[round(near * 37) % 2500 + 500]"

  - id: fp8-scale
    kind: number
    variants:
      - {low: -60, high: 2916}
      - {low: -896, high: 112}
      - {low: -0.002, high: 0.007}
    let:
      peak: max(-low, high)
    ask: A tensor's values run from {low} to {high}. What is its scale s for E4M3?
    answer: peak / e4m3.max
    tolerance: 1%
    mistakes:
      - value: e4m3.max / peak
        reason: That is 1 / s. The peak *divided* by s must be 448.
      - value: peak
        reason: That takes the peak to 1, and leaves the range from 1 to 448 unused.
      - value: high / e4m3.max
        when: high < peak
        reason: The peak is the largest *absolute* value, and here that one is negative.
      - value: (high - low) / e4m3.max
        reason: The sign has its own bit, so only the largest size matters, not the whole span.
    hint: Solve peak / s = 448.
    worked: s = {peak} / 448 = **{peak / 448:.3g}**.
    drawn:
      from:
        low: range(-2900, -10, 170)
        high: range(35, 3000, 190)
      ask: >-
        A tensor's values run from {low} to {high}. They are divided by a scale s, so that they just fill
        the range of E4M3. What is s?

  - id: fp8-scale-precision
    kind: choice
    keep_order: true
    let:
      w: floatbook.samples.gpt2_weights()
      plain: float(np.median(np.abs(round_to(w, e4m3) / w - 1)))
      scaled: float(np.median(np.abs(floatbook.quantize(w, "fp8").dequantize() / w - 1)))
    ask: >-
      With no scale, a typical weight is {plain:.1%} off in E4M3. A scale stretches the weights about
      {448 / np.abs(w).max():.0f} times, to fill the range. How far off is a typical weight then?
    choices:
      - text: Hundreds of times less
        right: scaled < plain / 30
        reason: >-
          That would hold on a ruler with even gaps. A float's gaps grow with the value, so they
          stretch too.
      - text: About half as much
        right: plain / 30 <= scaled < 0.75 * plain
        reason: Halving the error takes one more mantissa bit, and a scale adds none.
      - text: About the same
        right: 0.75 * plain <= scaled <= 1.25 * plain
    hint: Compare the gap near 1 with the gap near 256, each as a share of the value.
    worked: >-
      The relative error comes from the 3 mantissa bits, at any size. It stays **about the same**:
      {scaled:.1%}.

  - id: memory-weights
    kind: number
    unit: GB
    variants:
      - {billions: 8, name: bfloat16}
      - {billions: 70, name: float32}
      - {billions: 13, name: e4m3}
    let:
      bits: get_format(name).bits
    ask: >-
      How many GB do {billions}B parameters take in {name}? A GB is 10^9 bytes.
    answer: billions * bits // 8
    tolerance: 1%
    mistakes:
      - value: billions * 1e9 * bits / 8 / 2**30
        reason: That is in GiB, units of 2^30 bytes.
      - value: billions * bits
        reason: That counts bits. A byte has 8.
    hint: A value of {bits} bits takes {bits} / 8 bytes.
    worked: "{billions} billion × {bits // 8} = {billions * bits // 8} billion bytes, or **{billions * bits // 8} GB**."
    slips: &bytes-for-gb
      - value: answer * 10**9
        note: That is the number of bytes. Give it in GB, which are 10^9 bytes each.
    drawn:
      from:
        billions: range(2, 180)
        name: ("bfloat16", "float32", "e4m3")

  - id: memory-training
    kind: number
    unit: GB
    variants: [{billions: 8}, {billions: 70}, {billions: 1.5}]
    ask: >-
      You train a model of {billions}B parameters. Working weights and gradients are bfloat16. The master weights
      and both of Adam's averages are float32. How many GB do they take together?
    answer: billions * (2 * bfloat16.bits + 3 * float32.bits) / 8
    tolerance: 1%
    mistakes:
      - value: billions * 12
        reason: One float32 is missing. There are three, the master weight and two averages.
      - value: billions * 14
        reason: One bfloat16 is missing. There are two, the working weight and the gradient.
      - value: billions * 10
        reason: The master weights and the averages take 4 bytes each, not 2.
      - value: billions * 16e9 / 2**30
        reason: That is in GiB, units of 2^30 bytes.
    hint: Add up the bytes of the five numbers that belong to one parameter.
    worked: 2 + 2 + 4 + 4 + 4 = 16 bytes, times {billions} billion, is **{16 * billions} GB**.
    slips: *bytes-for-gb
    drawn:
      from:
        billions: "[k / 2 for k in range(1, 300)]"
      ask: >-
        You train a model of {billions}B parameters. Working weights and gradients are bfloat16. The master
        weights and both of Adam's averages are float32. How many GB, of 10^9 bytes, do they take together?

  - id: memory-cache
    kind: number
    unit: GB
    variants:
      - {layers: 32, heads: 8, tokens: 100000, name: bfloat16}
      - {layers: 80, heads: 8, tokens: 8000, name: bfloat16}
      - {layers: 32, heads: 32, tokens: 4000, name: e4m3}
    let:
      each: get_format(name).bits // 8
      per_token: 2 * layers * heads * 128
      gb: per_token * tokens * each / 1e9
    ask: >-
      A model has {layers} layers and {heads} KV heads of size 128. How many GB does its {name} cache
      take for one sequence of {tokens:,} tokens?
    answer: gb
    tolerance: 2%
    mistakes:
      - value: gb / 2
        reason: >-
          A factor of 2 is missing. There is a key and a value, and each number takes {8 * each} bits.
      - value: gb * 1e9 / 2**30
        reason: That is in GiB, units of 2^30 bytes.
      - value: gb / layers
        reason: That is one layer. Every layer has a cache.
      - value: gb * 8
        reason: That counts bits. A byte has 8.
    hint: Find the numbers for one token, then multiply by the tokens and by the bytes for each.
    worked: >-
      One token has 2 × {layers} × {heads} × 128 = {per_token:,} numbers, or {per_token * each:,}
      bytes. For {tokens:,} tokens that is **{gb:.3g} GB**.
    slips: *bytes-for-gb
    drawn:
      from:
        layers: (24, 28, 36, 40, 48, 64)
        heads: (4, 8, 16)
        tokens: range(6000, 130000, 14000)
        name: ("bfloat16", "e4m3")
      ask: >-
        A model has {layers} layers and {heads} KV heads of size 128. How many GB, of 10^9 bytes, does its
        {name} KV cache take for one sequence of {tokens:,} tokens?

skip_test:
  - id: fp8-skip-formats
    kind: choice
    ask: Why do gradients usually go in E5M2, and not in E4M3?
    choices:
      - text: Their sizes spread over more powers of two than E4M3 covers.
        right: e5m2.max / e5m2.smallest_subnormal > e4m3.max / e4m3.smallest_subnormal
      - text: They need more precision than weights do.
        reason: E5M2 has one mantissa bit fewer, so it is the less precise one.
      - text: E4M3 cannot store negative numbers.
        reason: Both formats have a sign bit.
    worked: E5M2 has far more **range**. A scale can move a range, but not widen it.

  - id: fp8-skip-scale
    kind: number
    ask: >-
      The tensor [−1792, 100, 7] goes into E4M3, with one scale that fills the range. What do you get
      when you read the 100 back?
    answer: round_to(100 / (1792 / e4m3.max), e4m3) * (1792 / e4m3.max)
    mistakes:
      - value: 100
        reason: 100 / 4 = 25 lies between two E4M3 values, 24 and 26.
      - value: 104
        reason: 25 is a tie between 24 and 26, and it goes to the even pattern.
      - value: 24
        reason: That is the stored value. Multiply it by the scale.
    worked: The scale is 4. The tie 25 rounds to 24, and 24 × 4 = **96**.

  - id: memory-skip-gib
    kind: number
    unit: GiB
    ask: How many GiB do 70 billion bfloat16 weights take?
    answer: 70e9 * 2 / 2**30
    tolerance: 1%
    mistakes:
      - value: 140
        reason: That is in GB. A GiB is 2^30 bytes.
    worked: 140 × 10^9 / 2^30 = **130.4 GiB**.
    slips:
      - value: answer * 2**30
        note: That is the number of bytes. Give it in GiB.

  - id: memory-skip-cache
    kind: number
    unit: bytes
    ask: >-
      A model has 10 layers, each with 4 KV heads of size 100. How many bytes does one token add to a
      bfloat16 KV cache?
    answer: 2 * 10 * 4 * 100 * bfloat16.bits // 8
    mistakes:
      - value: 8000
        reason: There is a key and a value, and each number takes 2 bytes.
    worked: 2 × 10 × 4 × 100 numbers, of 2 bytes each, are **16000 bytes**.
