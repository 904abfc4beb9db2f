questions:
  - id: half-casualties
    kind: choice
    variants: [{name: float16}, {name: bfloat16}]
    let:
      lost: "[x for x in (3.3, 0.1, 70000, 1e-8) if round_to(x, name) in (0, inf)]"
    ask: >-
      Which of 3.3, 0.1, 70000 and 1e-8 does {name} lose altogether, as inf or as 0?
    keep_order: true
    choices:
      - text: None of them
        right: lost == []
        reason: Compare 70000 with the largest float16.
      - text: Only 70000
        right: lost == [70000]
        reason: >-
          {"70000 does overflow. Now check the bottom of the range." if lost
          else "bfloat16 has 8 exponent bits, and reaches about 3.4e38."}
      - text: Only 1e-8
        right: lost == [1e-8]
        reason: >-
          {"1e-8 does vanish. Now check the top of the range." if lost
          else "bfloat16 has 8 exponent bits, and goes below 1e-38."}
      - text: 70000 and 1e-8
        right: lost == [70000, 1e-8]
        reason: That is so in float16. bfloat16 has three more exponent bits.
    hint: >-
      The positive values of {name} run from {get_format(name).smallest_subnormal:.1g} to
      {get_format(name).max:.5g}.
    worked: >-
      {name} stores 70000 as **{round_to(70000, name)}** and 1e-8 as **{round_to(1e-8, name):.4g}**.
      The two weights are only rounded.
    drawn:
      from:
        large: range(41000, 91000, 2000)
        small: (2e-9, 6e-9, 9e-9, 2e-8, 5e-8, 8e-8, 3e-7, 4e-6)
      let:
        lost: "[x for x in (large, small) if round_to(x, float16) in (0, inf)]"
        top: '"is beyond" if large in lost else "is below"'
        bottom: '"is less" if small in lost else "is more"'
      ask: Which of {large} and {small} does float16 lose altogether, as inf or as 0?
      choices:
        - text: Neither
          right: lost == []
          reason: &both-ends Compare {large} with 65504, and {small} with half of 6e-8.
        - text: Only {large}
          right: lost == [large]
          reason: *both-ends
        - text: Only {small}
          right: lost == [small]
          reason: *both-ends
        - text: Both
          right: lost == [large, small]
          reason: *both-ends
      hint: The positive values of float16 run from 6e-8 to 65504.
      worked: >-
        {large} {top} 65504, and is stored as **{round_to(large, float16)}**. {small} {bottom} than half of
        the smallest value, 6e-8, and is stored as **{round_to(small, float16):.2g}**.

  - id: half-in-range
    kind: number
    variants: [{x: 100000}, {x: 70000}, {x: 5000}]
    let:
      stored: explain(x, bfloat16)
      gap: 2 ** (stored.exponent - 7)
      other: stored.value + (gap if stored.value < x else -gap)
    ask: >-
      {x} lies between 2^{stored.exponent} and 2^{stored.exponent + 1}. What does bfloat16, with its
      7 mantissa bits, store for it?
    answer: stored.value
    mistakes:
      - value: x
        reason: It is in range, but it falls in a gap. The values here are {gap} apart.
      - value: inf
        reason: bfloat16 reaches about 3.4e38, so this is well in range.
      - value: other
        reason: That is one of its two neighbours. The other is nearer.
    hint: The gap is 2^({stored.exponent} − 7) = {gap}. Which multiple of {gap} is nearest?
    worked: >-
      The gap is {gap}, and {x} / {gap} = {x / gap:.2f}. The nearest whole number is
      {round(x / gap)}, and {round(x / gap)} × {gap} = **{stored.value}**.
    drawn:
      from:
        x: range(3100, 260000, 700)
      where: abs(x / gap % 1 - 0.5) > 0.02

  - id: half-finer
    kind: number
    variants: [{name: float16}, {name: float32}]
    let:
      m: get_format(name).mantissa_bits
      gap: "lambda fmt: explain(3.3, fmt).above.value - explain(3.3, fmt).value"
    ask: >-
      {name} has {m} mantissa bits and bfloat16 has 7. Near 3.3, how many times as wide is
      bfloat16's gap?
    answer: gap(bfloat16) / gap(name)
    mistakes:
      - value: m - 7
        reason: That is the number of bits. Each bit doubles the gap when you take it away.
      - value: 2 * (m - 7)
        reason: Each bit doubles the gap, so multiply by 2 once for each bit.
      - value: 2.0 ** (7 - m)
        reason: That is the other way round. bfloat16 has fewer bits, so its gap is the wider one.
    hint: One mantissa bit fewer makes every gap twice as wide.
    worked: >-
      It has {m - 7} bits fewer, so its gap is 2^{m - 7} = **{2 ** (m - 7)}** times as wide.

  - id: half-cast
    kind: bits
    format: bfloat16
    variants: [{x: 0.1}, {x: 0.7}, {x: 70000}]
    let:
      wide: explain(x, float32)
      cut: wide.bits >> 16
      rest: wide.bit_string[-16:]
      stored: explain(wide.value, bfloat16)
    ask: >-
      The first 16 bits of {x} in float32 are set below. The other 16 are `{rest}`.
      Make the pattern the *nearest* bfloat16. It may need no change.
    start: cut
    answer: stored.bits
    mistakes:
      - value: cut
        when: cut != stored.bits
        reason: >-
          That drops the other bits. They start with 1 and go on, so they are worth more than half a gap.
      - value: cut + 1
        when: cut == stored.bits
        reason: The other bits start with 0, so they are worth less than half a gap.
    hint: >-
      The first of the other bits is worth half a gap. If they come to more than that, add 1 to the
      mantissa.
    worked: >-
      The other bits start with {rest[:2]}, so they are worth
      {"less" if cut == stored.bits else "more"} than half a gap, and the number rounds
      {"down" if cut == stored.bits else "up"}: `{stored.bit_string}`, which is **{stored.decimal}**.
    drawn:
      from:
        x: "[k / 10 for k in range(11, 400) if k % 5]"
      ask: >-
        In float32, {x} is `{wide.bit_string[:-16]} {rest}`. Set the bits of the *nearest* bfloat16.

  - id: half-scale
    kind: choice
    variants: [{small: 1e-8, large: 2}, {small: 1e-9, large: 30}]
    let:
      works: >-
        lambda scale: round_to(small * scale, float16) > 0 and round_to(large * scale, float16) < inf
    ask: >-
      A model's gradients run from {small} up to {large}. With which scale does float16 lose neither end?
    keep_order: true
    choices:
      - text: 1/1024
        right: works(1 / 1024)
        reason: That makes the small gradient smaller still.
      - text: "2"
        right: works(2)
        reason: "{2 * small} is still below 3e-8, so it becomes 0."
      - text: "1024"
        right: works(1024)
      - text: "65536"
        right: works(65536)
        reason: That saves the small gradient, but {large} × 65536 overflows.
    hint: After scaling, both ends must lie between about 3e-8 and 65504.
    worked: >-
      **1024.** The gradients then run from {1024 * small:.4g} to {1024 * large}, and both ends fit.
    drawn:
      from:
        scales: "[[first * 8**k for k in range(4)] for first in (4, 16, 32)]"
        scale: scales
        small: "[float(f'{size / scale:.0e}') for size in (7e-8, 1.1e-7, 1.5e-7)]"
        large: "[float(f'{size / scale:.2g}') for size in range(15000, 60000, 7000)]"
      let:
        fault: >-
          lambda other: "The smallest gradient is then still below 3e-8, so it becomes 0." if other < scale
          else "That saves the smallest gradient, but the largest one overflows."
      choices:
        - {text: "{scales[0]}", right: "works(scales[0])", reason: "{fault(scales[0])}"}
        - {text: "{scales[1]}", right: "works(scales[1])", reason: "{fault(scales[1])}"}
        - {text: "{scales[2]}", right: "works(scales[2])", reason: "{fault(scales[2])}"}
        - {text: "{scales[3]}", right: "works(scales[3])", reason: "{fault(scales[3])}"}
      worked: >-
        **{scale}.** The gradients then run from {scale * small:.2g} to {scale * large:.0f}. Both ends lie
        between 3e-8 and 65504.

  - id: half-tf32
    kind: choice
    variants: [{x: 70000}, {x: 100000}]
    let:
      stored: round_to(x, tf32)
    ask: >-
      A float32 array holds {x}. Which value goes into a matrix product that uses TF32?
    choices:
      - text: "{x}"
        right: stored == x
        reason: That needs more than 10 mantissa bits. With 10, the gap here is 64.
      - text: "{stored}"
        right: stored == 64 * round(x / 64)
      - text: "{round_to(x, bfloat16)}"
        right: stored == round_to(x, bfloat16)
        reason: That is bfloat16's value, with 7 mantissa bits. TF32 has 10.
      - text: "`inf`"
        right: stored == inf
        reason: TF32 has float16's mantissa, but not its exponent. It has 8 exponent bits.
    hint: The power is 16, so the gap is 2^(16 − 10).
    worked: >-
      With 8 exponent bits, {x} is in range. With 10 mantissa bits, the gap is 64. The nearest
      multiple of 64 is **{stored}**.
    drawn:
      from:
        x: range(66050, 131000, 150)
      where: x % 64 != 32

  - id: half-checkpoint
    kind: choice
    let:
      weights: round_to(np.linspace(0.001, 300, 5000), bfloat16)
    proof: (round_to(weights, float16) == weights).all() and round_to(300 * 300, float16) == inf
    ask: >-
      A checkpoint was trained in bfloat16. All its weights are between 0.001 and 300 in size. You
      cast it to float16 for inference. What should you expect?
    choices:
      - text: The weights are unchanged, but activations may overflow
        right: true
      - text: The weights become more accurate
        reason: >-
          They were rounded to 7 mantissa bits already. The cast only adds three zeros to each.
      - text: The weights lose some digits, but nothing can overflow
        reason: >-
          10 mantissa bits hold 7 with no loss. And the weights are not the only numbers in a model.
      - text: It is safe, since every weight fits
        reason: The weights fit. But a layer multiplies them by its inputs, and adds up the results.
    hint: Think about the weights first, and then about what the layers compute from them.
    worked: >-
      **The weights are unchanged**, since they are in float16's normal range and have only 7
      mantissa bits. **Activations may overflow**: a weight of 300 times an input of 300 is enough.

skip_test:
  - id: half-skip-casualties
    kind: choice
    ask: Which format stores both 70000 and 1e-8 to within 1%?
    let:
      fits: "lambda fmt: all(abs(round_to(x, fmt) / x - 1) < 0.01 for x in (70000, 1e-8))"
    keep_order: true
    choices:
      - text: Only float16
        right: fits(float16) and not fits(bfloat16)
        reason: float16 turns them into inf and 0.
      - text: Only bfloat16
        right: fits(bfloat16) and not fits(float16)
      - text: Both
        right: fits(bfloat16) and fits(float16)
        reason: float16 turns them into inf and 0.
      - text: Neither
        right: not fits(bfloat16) and not fits(float16)
        reason: Both are in bfloat16's range, where its error is at most 0.39%.
    worked: >-
      **Only bfloat16.** Both numbers are outside the range of float16.

  - id: half-skip-whole
    kind: number
    variants: [{name: bfloat16}, {name: float16}]
    let:
      first: next(n for n in range(1, 5000) if round_to(n, name) != n)
    ask: What is the smallest positive whole number that {name} cannot store?
    answer: first
    worked: >-
      The gap reaches 2 at {first - 1}, so **{first}** is the first to be skipped.

  - id: half-skip-cast
    kind: choice
    ask: What does the largest float32 become when you cast it to bfloat16?
    let:
      result: float(ml_dtypes.bfloat16(float32.max))
    choices:
      - text: "`inf`"
        right: result == inf
      - text: The same number
        right: result == float32.max
        reason: That needs 23 mantissa bits.
      - text: The largest bfloat16
        right: result == bfloat16.max
        reason: Dropping 16 bits would give that, but a cast rounds to nearest.
    worked: >-
      **inf.** The 16 bits that do not fit are all ones, so it rounds up, past the largest bfloat16.

  - id: half-skip-tf32
    kind: number
    ask: How many mantissa bits does TF32 have?
    answer: tf32.mantissa_bits
    worked: >-
      **{tf32.mantissa_bits}**, like float16. Its exponent has 8 bits, like float32's.
