questions:
  - id: mixed-half-gap
    kind: number
    variants: [{power: -2}, {power: 0}, {power: -5}]
    let:
      weight: 2.0**power
      gap: explain(weight, bfloat16).above.value - weight
    ask: >-
      bfloat16 has 7 mantissa bits. A weight is {weight}. A positive update moves it only if the
      update is larger than what?
    answer: gap / 2
    tolerance: 3%
    mistakes:
      - value: gap
        reason: >-
          That is the whole gap to the next value. The sum rounds up once it is past the middle.
      - value: 2**-8
        when: power != 0
        reason: That is right for a weight of 1. The gap shrinks with the weight.
      - value: weight * 2**-11
        reason: That is for float16, which has 10 mantissa bits.
    hint: >-
      From {weight} to {2 * weight} there are 2^7 equal gaps. The sum goes to the nearest value.
    worked: >-
      The gap is {weight} / 128 = 2^{power - 7}. The update must pass half of it:
      2^{power - 8}, or **{gap / 2:.3g}**.
    drawn:
      from:
        power: range(-1, 11)
        start: "[m * 2**power / 16 for m in range(17, 32)]"
      let:
        weight: start
      mistakes:
        - value: gap
          reason: That is the whole gap to the next value. The sum rounds up once it is past the middle.
        - value: 2**-8
          when: power != 0
          reason: That is right for a weight of 1. The gap follows the size of the weight.
        - value: gap / 16
          reason: That is for float16, which has 10 mantissa bits.
      hint: >-
        From {2**power} to {2 ** (power + 1)} there are 2^7 equal gaps. The sum goes to the nearest value.
      worked: >-
        The weight lies between {2**power} and {2 ** (power + 1)}, so the gap is {2**power} / 128 =
        2^{power - 7}. The update must pass half of it: 2^{power - 8}, or **{gap / 2:.3g}**.

  - id: mixed-master-steps
    kind: number
    variants:
      - {weight: 0.25, update: 0.0002}
      - {weight: 1, update: 0.0002}
      - {weight: 0.5, update: 0.0003}
    let:
      gap: explain(weight, bfloat16).above.value - weight
      first: >-
        int(np.argmax(round_to(weight + update * np.arange(99), bfloat16) != weight))
    ask: >-
      A master weight starts at {weight} and gains {update} on every step. bfloat16's gap there is
      {gap:.5f}. After how many steps does the working copy first change?
    answer: first
    mistakes:
      - value: math.ceil(gap / update)
        reason: >-
          That is when the master has crossed the whole gap. It rounds up from halfway.
      - value: first - 1
        reason: After that many steps the master is still just short of halfway.
      - value: 1
        reason: The master changes at once. The working copy is the master rounded to bfloat16.
      - value: inf
        reason: With no master it would never change. In float32, these updates add up.
    hint: The working copy changes when the master is nearer to the next bfloat16.
    worked: >-
      Half the gap is {gap / 2:.5f}, which is {gap / 2 / update:.1f} updates. So the copy changes
      after **{first}** steps.
    drawn:
      from:
        weight: (0.375, 0.75, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 10, 12)
        update: "[k / 10000 for k in range(1, 30)]"
      where: 2 < gap / 2 / update < 90 and 0.1 < gap / 2 / update % 1 < 0.9
      ask: >-
        A float32 master weight starts at {weight} and gains {update} on every step. bfloat16's gap there
        is {gap:.5f}. After how many steps does the bfloat16 working copy first change?

  - id: mixed-chance-up
    kind: number
    unit: "%"
    variants:
      - {weight: 0.25, update: 0.0002}
      - {weight: 1, update: 0.0002}
      - {weight: 256, update: 1.5}
    let:
      gap: explain(weight, bfloat16).above.value - weight
    ask: >-
      A weight of {weight} gets an update of {update}. The gap there is {gap:.3g}. What is the
      chance, in percent, that stochastic rounding moves the weight?
    answer: 100 * update / gap
    tolerance: 5%
    mistakes:
      - value: 50
        reason: >-
          A fair coin would move the weight by half a gap on average, whatever the update was.
      - value: 100 - 100 * update / gap
        reason: That is the chance that it stays.
      - value: update / gap
        reason: That is the chance as a fraction. Multiply by 100.
      - value: 200 * update / gap
        reason: Divide by the whole gap. Half the gap matters only when rounding to nearest.
    hint: The old weight is the neighbour below, so the sum is one update above it.
    worked: >-
      {update} / {gap:.3g} = {update / gap:.3g}, or **{100 * update / gap:.3g}%**.
    drawn:
      from:
        weight: (0.375, 0.75, 1.5, 3, 5, 10, 24, 40, 96, 160, 320)
        update: "[float(f'{weight * k / 9000:.2g}') for k in range(2, 40)]"
      where: update < 0.95 * gap

  - id: mixed-plain-softmax
    kind: choice
    ask: >-
      The logits start near 0. Training pushes the right digit's logit ever higher. How does this
      float16 run go?
    choices:
      - text: It learns well for a while, and then turns NaN.
        right: true
      - text: It is NaN from the first step.
        reason: With logits near 0, every exponential is near 1. Nothing overflows yet.
      - text: It learns well to the end, since no logit gets near 65504.
        reason: The logit fits, but softmax needs e to the power of the logit.
      - text: It stalls, as bfloat16 did.
        reason: These updates are far larger, and the gaps are finer. Most updates get through.
    proof: >-
      100 < floatbook.training.train("float16", softmax="float16", subtract_max=False,
      optimizer="sgd", learning_rate=0.3, steps=600).nan_step
    hint: For which z does e^z pass 65504?
    worked: >-
      e^z passes 65504 at z = {math.log(65504):.1f}. Logits get there only once the network has
      learned a good deal. So it **learns, and then turns NaN**.

  - id: mixed-gpt2-vanish
    kind: choice
    keep_order: true
    let:
      sizes: np.abs(floatbook.samples.gpt2_logit_gradients())
      lost: float(np.mean(round_to(sizes, float16) == 0))
    ask: >-
      On our passage, the median size of these gradients is {np.median(sizes):.0e}. What share of
      them becomes 0 in float16?
    choices:
      - text: None, because subnormal numbers catch them
        right: lost == 0
        reason: The limit of 3 × 10^-8 already counts the subnormal numbers.
      - text: A few percent
        right: 0 < lost < 0.3
        reason: The median is itself below the limit, so at least half are lost.
      - text: About half
        right: 0.3 <= lost < 0.7
        reason: >-
          That would be so with the median at the limit. It is more than 100 times below it.
      - text: Most of them
        right: lost >= 0.7
    hint: Half of the gradients are smaller than the median. Compare it with 3 × 10^-8.
    worked: >-
      The median is about {2**-25 / np.median(sizes):.0f} times too small for float16. So
      **most** are lost: {lost:.0%}.

  - id: mixed-which-remedy
    kind: choice
    ask: Which repair lets this staged float16 run learn?
    choices:
      - text: A loss scale of 1024
        right: true
      - text: Master weights
        reason: >-
          The master would keep any update, however small. But these gradients are 0 when they
          leave the backward pass.
      - text: Stochastic rounding of the weights
        reason: The update is 0, so the chance of moving is 0 too.
      - text: Any of the three
        reason: Two of them act when the update is added. By then the gradient is already 0.
    proof: round_to(2**-20 / 64, float16) == 0 < round_to(1024 * 2**-20 / 64, float16)
    hint: Where is the information lost, in the backward pass or in the addition?
    worked: >-
      The gradients underflow at the start of the backward pass. Only **the loss scale** acts before
      that. It moves the histogram 10 powers of two to the right.
    drawn:
      from:
        weight: (0.75, 1.25, 1.5, 2.5, 3)
        gradient: "[float(f'{d}e-{k}') for d in (2, 3, 5, 6, 8) for k in (1, 2, 4, 5, 9, 10)]"
      where: not 0.7 < update / half_gap < 1.4
      let:
        update: gradient / 10
        half_gap: (explain(weight, float16).above.value - weight) / 2
        vanishes: round_to(gradient, float16) == 0
        moves: round_to(weight - update, float16) != weight
      ask: >-
        A run is wholly in float16. A weight is {weight}, its true gradient is {gradient}, and each step
        subtracts 0.1 times the gradient. Where is the update first lost, and what repairs that?
      keep_order: true
      choices:
        - text: The gradient is stored as 0, so use a loss scale
          right: vanishes
          reason: float16 stores a number as 0 only below about 3e-8.
        - text: The new weight rounds back to the old one, so use master weights
          right: not vanishes and not moves
          reason: >-
            {"A master weight cannot help yet, since the gradient is 0 before the update is made." if vanishes
            else "The update is more than half the gap at this weight."}
        - text: Nowhere, since the weight moves
          right: moves
          reason: The update would have to be more than half a gap, which is {half_gap:.2g} here.
      hint: Compare the gradient with 3e-8, and then the update with half the gap at {weight}.
      worked: >-
        The gradient is {"below" if vanishes else "above"} 3e-8. The update, {update:.1g}, is
        {"more" if moves else "less"} than half the gap, {half_gap:.2g}. So
        {"**the gradient is lost first**, and needs a loss scale" if vanishes
        else "**the weight moves**" if moves else "**the update is absorbed**, and needs master weights"}.

  - id: mixed-dynamic-scale
    kind: number
    variants: [{peak: 5}, {peak: 1.5}, {peak: 40}]
    let:
      scales: 65536 / 2.0 ** np.arange(20)
      skips: int(np.argmax(np.isfinite(round_to(peak * scales, float16))))
    ask: >-
      The scale starts at 65536. On every step, the largest true gradient is {peak}. At which scale
      does float16 training take its first step that is not skipped?
    answer: scales[skips]
    mistakes:
      - value: 2 * scales[skips]
        reason: >-
          {peak} × {2 * scales[skips]} = {2 * peak * scales[skips]}, which is still past 65504.
      - value: skips
        reason: That is the number of skipped steps. What is the scale after them?
      - value: 65504 // peak
        reason: That would fit, but the scale only ever halves. It stays a power of two.
    hint: Halve the scale until {peak} times the scale is at most 65504.
    worked: >-
      {peak} × {2 * scales[skips]} overflows, and {peak} × {scales[skips]} = {peak * scales[skips]}
      fits. Steps skipped: {skips}. The scale is then **{scales[skips]}**.
    drawn:
      from:
        peak: "[k / 4 for k in range(5, 60)] + [*range(15, 500, 3)]"
      where: abs(peak * scales[skips] - 32768) > 100
      ask: >-
        A dynamic loss scale starts at 65536, and halves after each overflow. On every step, the largest
        true gradient is {peak}. At which scale does float16 training take its first step that is not
        skipped?

skip_test:
  - id: mixed-skip-absorbed
    kind: number
    ask: >-
      A bfloat16 weight starts at 1. You add 0.001 to it 1000 times, rounding to the nearest
      bfloat16 each time. What is it at the end?
    answer: round_to(1 + round_to(0.001, bfloat16), bfloat16)
    mistakes:
      - value: 2
        reason: That is the exact sum. Each single update is less than half a gap.
    worked: Half the gap above 1 is 0.0039, so each update is absorbed. It is still **1**.

  - id: mixed-skip-remedy
    kind: choice
    ask: >-
      A model is trained wholly in bfloat16. Its gradients are finite and not 0, but most weights
      never change. What helps?
    choices:
      - text: Adding the updates to a float32 copy of the weights
        right: true
      - text: A dynamic loss scale
        reason: The scale is divided out before the update, which is then as small as before.
      - text: A lower learning rate
        reason: Smaller updates are absorbed even more often.
    proof: round_to(1 + 1e-4, bfloat16) == 1 < round_to(1 + 1e-4, float32)
    worked: The updates are absorbed. **Master weights** let them add up.

  - id: mixed-skip-stochastic
    kind: number
    unit: "%"
    ask: >-
      The bfloat16 neighbours of 256.5 are 256 and 258. How often, in percent, does stochastic
      rounding give 258?
    answer: 100 * (256.5 - 256) / (explain(256, bfloat16).above.value - 256)
    mistakes:
      - value: 75
        reason: That is how often it gives 256, the nearer one.
    worked: 256.5 is a quarter of the way across the gap, so **25%**.

  - id: mixed-skip-overflow
    kind: choice
    ask: With a dynamic loss scale, one gradient comes out as inf. What should this step do?
    choices:
      - text: Leave all weights alone, and halve the scale
        right: true
      - text: Update the weights, and halve the scale for the next step
        reason: inf divided by the scale is still inf, and it would ruin a weight for good.
      - text: Leave all weights alone, and double the scale
        reason: A larger scale makes overflow more likely.
    proof: round_to(2 * 32768, float16) == inf > round_to(2 * 16384, float16)
    worked: The scale was too large. **Skip the update, and halve it.**
