questions:
  - id: int-pattern
    kind: number
    variants: [{pattern: "10000001"}, {pattern: "11111111"}, {pattern: "10010100"}]
    let:
      rest: int(pattern[1:], 2)
    ask: Which number is the INT8 pattern `{pattern}`?
    answer: int(np.uint8(int(pattern, 2)).view(np.int8))
    mistakes:
      - value: -rest
        reason: You read the first bit as a sign, as in a float. Here it adds −128 to the rest.
      - value: 128 + rest
        reason: The leftmost bit is worth −128, not 128.
      - value: -128 - rest
        reason: Only the leftmost bit is negative. The others still add.
    hint: Add up what each 1 is worth, starting with −128.
    worked: The last seven bits make {rest}, and −128 + {rest} = **{rest - 128}**.
    drawn:
      from:
        pattern: "[format(bits, 'b') for bits in range(129, 256)]"

  - id: int-round-trip
    kind: number
    variants:
      - {peak: 1.27, x: 0.337}
      - {peak: 254, x: 9.4}
      - {peak: 63.5, x: 2.9}
    let:
      scale: round(peak / 127, 6)
      code: round(x / scale)
    ask: >-
      A tensor with a peak of {peak} goes into INT8. One of its values is {x}. What do you get when you
      read that value back?
    answer: round(float(floatbook.quantize([peak, x], "int8").dequantize()[1]), 5)
    tolerance: exact
    mistakes:
      - value: code
        reason: That is the code. Multiply it by the scale to read it back.
      - value: x
        reason: The code must be a whole number, so {x / scale:.3g} is rounded.
      - value: round((code - 1) * scale, 5)
        reason: You cut the fraction off. Round to the nearest whole number.
    hint: The scale is {peak} / 127. Divide by it, round, and multiply by it again.
    worked: >-
      The scale is {scale}. Then {x} / {scale} = {x / scale:.3g} rounds to the code {code}, and
      {code} × {scale} = **{code * scale:.3g}**.
    drawn:
      from:
        step: (0.02, 0.05, 0.2, 0.4, 3)
        peak: "[round(127 * step, 2)]"
        x: "[round(k * step / 10, 3) for k in range(36, 490) if k % 10 > 5]"
      ask: >-
        A tensor with a peak of {peak} goes into INT8, with one scale and no zero point. One of its values
        is {x}. What do you get when you read that value back?

  - id: int-per-channel
    kind: choice
    keep_order: true
    let:
      w: floatbook.samples.gpt2_weights()
      int8: >-
        np.linalg.norm(floatbook.quantize(w, "int8", group="tensor").dequantize() - w)
        / np.linalg.norm(floatbook.quantize(w, "int8", group="row").dequantize() - w)
      fp8: >-
        np.linalg.norm(floatbook.quantize(w, "fp8", group="tensor").dequantize() - w)
        / np.linalg.norm(floatbook.quantize(w, "fp8", group="row").dequantize() - w)
    ask: A typical row's scale is now about four times smaller. Whose error falls a lot?
    choices:
      - text: Only INT8's
        right: int8 > 2 and fp8 < 1.1
      - text: Only FP8's
        right: int8 < 1.1 and fp8 > 2
        reason: >-
          A float's gaps grow with the value. With a smaller scale, the weights move up to where the
          gaps are wider, and nothing is gained.
      - text: Both
        right: int8 > 2 and fp8 > 2
        reason: FP8's error comes from its 3 mantissa bits, and a scale adds none.
      - text: Neither
        right: int8 < 1.1 and fp8 < 1.1
        reason: That holds for a float. But how far apart are INT8's levels?
    hint: In which of the two does the gap next to a given weight depend on the scale?
    worked: >-
      **Only INT8's.** Its levels are one scale apart, so its error becomes {int8:.1f} times smaller.
      FP8 keeps the same relative error at any size.

  - id: int-outlier
    kind: number
    variants:
      - {peak: 2916, name: INT8, top: 127}
      - {peak: 50, name: INT8, top: 127}
      - {peak: 777, name: INT8, top: 127}
    ask: >-
      A tensor has one {name} scale, and a peak of {peak}. Below what size does a value come back as 0?
    answer: peak / top / 2
    tolerance: 2%
    mistakes:
      - value: peak / top
        reason: That is the first level above 0. A value just below it rounds up to it.
      - value: peak / top / 4
        reason: The peak goes to the code 127, not 255. Half of the codes are negative.
      - value: 0.5
        reason: That is the limit after dividing by the scale. Multiply it by the scale.
    hint: Find the scale. A value rounds to 0 when it is nearer to 0 than to the first level.
    worked: >-
      The scale is {peak} / {top} = {peak / top:.3g}. Everything below half of that,
      **{peak / top / 2:.3g}**, gets the code 0.
    drawn:
      from:
        peak: range(20, 4000, 13)
        name: ("INT8",)
        top: (127,)

  - id: block-true-bits
    kind: number
    unit: bits
    variants: [{size: 128}, {size: 64}, {size: 16}]
    ask: >-
      Each group of {size} INT4 codes has one float32 scale. How many bits does a value really take?
    answer: floatbook.quantize(np.ones(size), "int4", group=size).bits_per_value
    tolerance: exact
    mistakes:
      - value: 4
        reason: That counts only the code. Each value also pays its share of the scale.
      - value: 4 + 4 / size
        reason: A float32 has 4 bytes, which is 32 bits.
      - value: 36
        reason: The scale is shared by {size} values.
      - value: 32 / size
        reason: That is the share of the scale. Add the code's own bits.
    hint: Count the bits of one whole group, and divide by {size}.
    worked: 4 + 32 / {size} = **{4 + 32 / size}** bits.

  - id: block-mx-scale
    kind: number
    variants: [{peak: 36}, {peak: 100}, {peak: 0.7}]
    let:
      power: 2.0**math.floor(math.log2(peak))
    ask: An MXFP4 block has a peak of {peak}. What is its scale?
    answer: float(floatbook.quantize([peak], "mxfp4").scales[0])
    tolerance: exact
    mistakes:
      - value: power
        reason: That is the peak, rounded down. Now divide it by 4.
      - value: peak / 4
        reason: The scale must be a power of two. Round the peak down to one first.
      - value: power / 2
        reason: You rounded the peak up. The standard's rule rounds it down.
      - value: math.log2(power / 4)
        reason: That is the exponent. The scale is 2 to that power.
    hint: Which is the largest power of two that is not above {peak}?
    worked: >-
      {peak} rounds down to {power}, and {power} / 4 = **{power / 4}**. The peak is scaled to
      {peak / power * 4:.3g}.
    drawn:
      from:
        peak: "[round(1.03**k, 1) for k in range(10, 290)]"
      ask: An MXFP4 block has a peak of {peak}. What is its scale, by the MX standard's rule?

  - id: block-mx-peak
    kind: number
    variants: [{peak: 7.6}, {peak: 31}, {peak: 1.9}]
    let:
      scale: float(floatbook.quantize([peak], "mxfp4").scales[0])
    ask: >-
      An MXFP4 block has a peak of {peak}, and its scale follows the standard's rule. What do you get
      when you read the peak back?
    answer: float(floatbook.quantize([peak], "mxfp4").dequantize()[0])
    tolerance: exact
    mistakes:
      - value: peak
        reason: >-
          An exact scale would keep the peak. This one is {scale}, and {peak / scale:.3g} is not an
          E2M1 value.
      - value: 8 * scale
        reason: The scaled peak is close to 8, but E2M1 has no 8. What is its largest value?
      - value: 6
        when: scale != 1
        reason: That is the element. Multiply it by the scale.
      - value: 4 * scale
        reason: Only the scale is rounded down. The element is the nearest E2M1 value.
    hint: Find the scale, divide by it, and take the nearest of E2M1's eight sizes.
    worked: >-
      The scale is {4 * scale} / 4 = {scale}. The nearest element to {peak / scale:.3g} is the largest,
      6. So the peak comes back as **{6 * scale}**, which is {1 - 6 * scale / peak:.0%} too small.
    drawn:
      from:
        peak: "[round(k / 20 * 2**p, 4) for k in range(141, 160) for p in range(-3, 9)]"
      ask: >-
        An MXFP4 block has a peak of {peak}, and its scale follows the MX standard's rule. What do you get
        when you read the peak back?

  - id: block-smaller
    kind: choice
    keep_order: true
    let:
      w: floatbook.samples.gpt2_weights()
      wide: >-
        float(np.linalg.norm(floatbook.quantize(w, "mxfp4", group=128).dequantize() - w) / np.linalg.norm(w))
      short: >-
        float(np.linalg.norm(floatbook.quantize(w, "mxfp4", group=16).dequantize() - w) / np.linalg.norm(w))
    ask: >-
      From groups of 128 to groups of 16, INT4's error on the weights falls by more than a quarter.
      Suppose that MXFP4's blocks shrank in the same way, under the standard's rule. What would its
      error do?
    choices:
      - text: Fall by more than INT4's
        right: short < 0.65 * wide
        reason: Integers gain most from a tight scale, since the scale is their gap. E2M1 is a float.
      - text: Fall about as much
        right: 0.65 * wide <= short < 0.9 * wide
        reason: >-
          INT4's scale follows each peak exactly. A power of two cannot, and each new peak may be
          clipped.
      - text: Hardly change, or even rise
        right: short >= 0.9 * wide
    hint: Smaller blocks mean more peaks. What can the standard's rule do to a peak?
    worked: >-
      It **rises a little**, from {wide:.1%} to {short:.1%}. Small values get finer gaps, but more large
      ones are clipped. NVFP4 has the same elements, and its finer scale makes small blocks pay.

skip_test:
  - id: int-skip-zero-point
    kind: number
    ask: An INT8 tensor has the scale 0.5 and the zero point −100. Which value has the code `11111110`?
    answer: (int(np.uint8(0b11111110).view(np.int8)) + 100) * 0.5
    mistakes:
      - value: -13
        reason: INT8 is two's complement, so this code is −2, not −126.
      - value: -51
        reason: Subtract the zero point from the code.
    worked: The code is −2, and (−2 + 100) × 0.5 = **49**.

  - id: int-skip-outlier
    kind: choice
    let:
      x: np.append(np.linspace(-2, 2, 999), 3000)
    ask: A tensor's values lie between −2 and 2, but for one of 3000. What does INT8 do, with one scale?
    choices:
      - text: It keeps the 3000, and turns the rest into 0.
        right: np.flatnonzero(floatbook.quantize(x, "int8").dequantize()).tolist() == [999]
      - text: It clips the 3000, and keeps the rest.
        reason: The scale is chosen so that the peak fits.
      - text: It keeps every value to within about 1%.
        reason: Integer levels are evenly spaced, and here they are about 24 apart.
    worked: The levels are 3000 / 127 apart, so everything below about 12 **becomes 0**.

  - id: block-skip-size
    kind: number
    unit: GB
    ask: How many GB do 8 billion weights take in NVFP4, with their scales?
    answer: 8 * floatbook.quantize(np.ones(65536), "nvfp4").bits_per_value / 8
    tolerance: 1%
    mistakes:
      - value: 4
        reason: Every 16 values also have a one-byte scale.
      - value: 4.25
        reason: That is MXFP4. NVFP4's blocks have 16 values.
    worked: A value takes 4 + 8 / 16 = 4.5 bits, so 8 billion take **4.5 GB**.
    slips:
      - value: answer * 10**9
        note: That is the number of bytes. Give it in GB.

  - id: block-skip-clip
    kind: number
    ask: An MXFP4 block peaks at 15, and its scale follows the MX standard's rule. What does the 15 come back as?
    answer: float(floatbook.quantize([15], "mxfp4").dequantize()[0])
    mistakes:
      - value: 16
        reason: That needs a scale that is rounded up.
      - value: 15
        reason: The scale is a power of two, so the peak is not kept exactly.
    worked: The scale is 8 / 4 = 2. Then 7.5 is clipped to 6, and 6 × 2 = **12**.
