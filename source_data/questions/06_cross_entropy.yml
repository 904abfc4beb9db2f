questions:
  - id: loss-of-a-guess
    kind: number
    variants: [{classes: 10}, {classes: 2}, {classes: 50257}]
    ask: >-
      An untrained model gives each of {classes} classes the same probability. What is its loss?
      You may use a calculator.
    answer: math.log(classes)
    tolerance: 2 digits
    mistakes:
      - value: -math.log(classes)
        reason: That is ln p. The loss is minus that, so it is never negative.
      - value: math.log10(classes)
        reason: You used base 10. The loss uses ln, the logarithm to base e.
      - value: math.log2(classes)
        reason: You used base 2, which gives bits. The loss uses ln, which gives nats.
      - value: 1 / classes
        reason: That is the target's probability. Now take minus its logarithm.
    hint: The target's probability is 1 / {classes}, and −ln(1 / x) = ln x.
    worked: >-
      −ln(1 / {classes}) = ln {classes} ≈ **{math.log(classes):#.3g}**.
    drawn:
      from:
        classes: "[*range(3, 100), *range(100, 1000, 10), *range(1000, 130000, 1000)]"
      ask: >-
        An untrained model gives each of {classes} classes the same probability. What is its
        cross-entropy loss? You may use a calculator.
      tolerance: 3 digits

  - id: loss-confidently-wrong
    kind: choice
    variants: [{gap: 20}, {gap: 10}, {gap: 40}]
    let:
      exps: np.exp(np.float16([-gap, 0]))
      p: (exps / exps.sum())[0]
      loss: float(-np.log(p))
    ask: >-
      The float16 scores are [0, {gap}], and the target is class 0: the model is sure, and wrong.
      What does `plain_loss` return?
    choices:
      - text: About {gap}
        right: abs(loss - gap) < 0.1
        reason: >-
          That is the true loss. But first float16 has to store the probability, about
          {math.exp(-gap):.0e}.
      - text: "`inf`"
        right: loss == inf
        reason: >-
          The probability is about {math.exp(-gap):.0e}, and float16 can still store that.
      - text: "`nan`"
        right: math.isnan(loss)
        reason: >-
          The shift keeps softmax from making a NaN, and a logarithm makes one only from a negative
          number.
      - text: "0"
        right: loss == 0
        reason: A loss of 0 needs a probability of 1. The target's is close to 0.
    hint: >-
      The target's probability is about e^{-gap}. The smallest positive float16 is about e^-16.6.
    worked: >-
      The probability is about e^{-gap}, which float16 stores as {float(p):.2g}. Minus its
      logarithm is **{loss:.3g}**.
    drawn:
      from:
        gap: "[k / 8 for k in (*range(32, 112), *range(148, 240))]"
      ask: >-
        The float16 scores are [0, {gap}]. With a softmax that subtracts the maximum, what does
        `-np.log(softmax(z)[0])` return?

  - id: lse-of-a-tie
    kind: number
    variants: [{z: 1000, count: 2}, {z: -500, count: 2}, {z: 800, count: 3}]
    let:
      terms: '" + ".join([f"e^{z}"] * count)'
    ask: >-
      On paper, what is ln({terms})? Use ln {count} ≈ {math.log(count):.3f}.
    answer: z + math.log(count)
    tolerance: 5 digits
    mistakes:
      - value: count * z
        reason: The logarithm of a *product* is a sum of logarithms. This is a sum of exponentials.
      - value: z
        reason: Close, but that is one exponential alone. The sum has {count} of them.
      - value: round(math.log(count), 3)
        reason: You took out the factor e^{z}. Its logarithm has to be added back.
      - value: inf
        when: z > 0
        reason: That is what the computer gets. On paper the answer is of an ordinary size.
      - value: round(z * round(math.log(count), 3), 1)
        reason: ln(a × b) is ln a *plus* ln b.
    hint: The sum is {count} × e^{z}, and ln(a × b) = ln a + ln b.
    worked: >-
      ln({count} × e^{z}) = ln e^{z} + ln {count} ≈ {z} + {math.log(count):.3f} =
      **{z + math.log(count):.3f}**.
    drawn:
      from:
        z: "[*range(-990, -100, 30), *range(720, 1000, 10)]"
        count: range(2, 6)

  - id: pick-the-targets
    kind: choice
    let:
      z: np.array([[5, 1, 0], [2, 3, 7]])
      t: np.array([0, 2])
    ask: >-
      Which expression gives the two target scores, [5, 7]?
    choices:
      - text: "`z[np.arange(2), t]`"
        right: z[np.arange(2), t].tolist() == [5, 7]
      - text: "`z[:, t]`"
        right: z[:, t].tolist() == [5, 7]
        reason: >-
          That takes columns 0 and 2 from *every* row, and gives `{z[:, t].tolist()}`.
      - text: "`z[t]`"
        reason: A single index picks rows. This asks for rows 0 and 2, and there is no row 2.
      - text: "`z[t, np.arange(2)]`"
        reason: The rows come first, then the columns. The targets name columns.
    hint: >-
      You want `z[0, 0]` and `z[1, 2]`. List the two row numbers, then the two column numbers.
      `np.arange(2)` is [0, 1].
    worked: >-
      The row numbers are [0, 1] and the column numbers are `t`. **`z[np.arange(2), t]`** pairs
      them up.

  - id: softmax-twice
    kind: number
    variants: [{classes: 10}, {classes: 2}, {classes: 1000}]
    let:
      total: math.e + classes - 1
    ask: >-
      A perfect model with {classes} classes gives the target a probability of 1, and every other
      class 0. By mistake those probabilities go in as the scores. What is the loss, lse(z) − z[t]?
    answer: math.log(total) - 1
    tolerance: 2 digits
    mistakes:
      - value: 0
        reason: >-
          That is the loss it deserves. But as *scores*, 1 and 0 are close together.
      - value: math.log(total)
        reason: That is lse(z). Now subtract the target's score, which is 1.
      - value: math.e / total
        reason: That is the target's probability after the second softmax. Take minus its logarithm.
    hint: A score of 1 has the exponential e ≈ 2.72, and each score of 0 has the exponential 1.
    worked: >-
      The sum of exponentials is e + {classes - 1} ≈ {total:.2f}. The loss is ln {total:.2f} − 1 ≈
      **{math.log(total) - 1:#.3g}**, and no training can push it lower.
    drawn:
      from:
        classes: "[*range(3, 100), *range(100, 1000, 5)]"
      ask: >-
        A perfect model with {classes} classes gives the target a probability of 1, and every other
        class 0. By mistake those probabilities go into cross-entropy as the scores. What is the loss?
      tolerance: 3 digits

  - id: loss-of-a-huge-tie
    kind: number
    variants: [{power: 8}, {power: 7}]
    let:
      z: 10.0**power
      gap: explain(z, float32).above.value - z
      lse: float(round_to(z + math.log(2), float32))
    ask: >-
      The float32 scores are [10^{power}, 10^{power}]. Near there, float32 values are {gap} apart.
      What does `lse(z) - z[0]` return?
    answer: lse - z
    tolerance: 2 digits
    mistakes:
      - value: math.log(2)
        reason: That is the true loss. But `lse` has to store 10^{power} + 0.693 first.
      - value: nan
        reason: Nothing overflows, because `lse` shifts the scores. Think about rounding.
      - value: inf
        reason: Nothing overflows, because `lse` shifts the scores. Think about rounding.
    hint: The true lse is 10^{power} + 0.693. Which float32 value is nearest to that?
    worked: >-
      The nearest float32 to 10^{power} + 0.693 is {lse}. Subtracting the score leaves
      **{lse - z}**.

  - id: loss-in-float16
    kind: number
    variants: [{z: 1000, step: 1}, {z: 1500, step: 1}, {z: 300, step: 1}]
    let:
      gap: explain(z, float16).above.value - z
      small: math.log1p(math.exp(-step))
      lse: float(round_to(z + step + small, float16))
    ask: >-
      For the scores [{z}, {z + 1}], the true lse is {z + 1 + small:.3f}. Near there, float16 values
      are {gap} apart. What does `lse(z) - z[0]` return in float16?
    answer: lse - z
    tolerance: 3 digits
    mistakes:
      - value: step + small
        reason: That is the true loss. Round the lse to float16 before you subtract.
      - value: lse
        reason: That is the stored lse. Now subtract the target's score, {z}.
      - value: lse - z - step
        reason: The target is class 0, whose score is {z}.
    hint: Round {z + step + small:.3f} to the nearest multiple of {gap}, then subtract {z}.
    worked: >-
      The lse is stored as {lse}, and {lse} − {z} = **{lse - z}**. The true loss is
      {step + small:.3f}.
    drawn:
      from:
        z: range(131, 2040, 19)
        step: (1, 2, 3)
      ask: >-
        For the scores [{z}, {z + step}], the true log-sum-exp is {z + step + small:.3f}. Near there,
        float16 values are {gap} apart. It is stored in float16, and then the first score is subtracted.
        What loss comes out?
      where: abs(small / gap % 1 - 0.5) > 0.05 and explain(z + 4, float16).exponent == int(math.log2(z))
      tolerance: exact

  - id: loss-confidently-right
    kind: choice
    variants: [{gap: 20}, {gap: 10}]
    let:
      rest: math.exp(-gap)
      loss: float(np.log(np.exp(np.float32([0, -gap])).sum()))
    ask: >-
      The float32 scores are [{gap}, 0], and the target is class 0. The true loss is about
      {rest:.1e}. What does `better_loss` return?
    choices:
      - text: Exactly 0, because 1 + e^{-gap} rounds to 1
        right: loss == 0
        reason: >-
          The gap after 1 in float32 is about {float32.eps:.1e}, so an extra {rest:.1e} does count.
      - text: Exactly 0, because e^{-gap} underflows
        right: np.exp(np.float32(-gap)) == 0
        reason: >-
          float32 stores e^{-gap} well: its exponentials vanish only below e^-104. Look at the next step.
      - text: About {rest:.1e}
        right: abs(loss / rest - 1) < 0.01
        reason: >-
          float32 can store that number. But can it store the sum, 1 + {rest:.1e}?
    hint: >-
      The shifted exponentials are 1 and e^{-gap}. The gap after 1 in float32 is about {float32.eps:.1e}.
    worked: >-
      The sum is 1 + {rest:.1e}, and float32 values after 1 are {float32.eps:.1e} apart.
      {"So **the sum rounds to 1**, and ln 1 is 0." if loss == 0 else
      "So the first digits of the small part survive, and the loss is **close to right**."}
    drawn:
      from:
        gap: "[k / 10 for k in (*range(55, 112), *range(175, 260))]"
      ask: >-
        The float32 scores are [{gap}, 0], and the target is class 0. The true loss is about
        {rest:.1e}. What does `np.log(np.exp(z - z.max()).sum())` return?

skip_test:
  - id: loss-skip-lse
    kind: number
    ask: What is the log-sum-exp of the four scores [300, 300, 300, 300]? Use ln 2 ≈ 0.693.
    answer: 300 + math.log(4)
    tolerance: 4 digits
    mistakes:
      - value: math.log(4)
        reason: The maximum has to be added back.
    worked: 300 + ln 4 ≈ **{300 + math.log(4):.1f}**.

  - id: loss-skip-underflow
    kind: number
    let:
      exps: np.exp(np.float32([-150, 0]))
    ask: >-
      The float32 scores are [0, 150]. With a softmax that subtracts the maximum, what does
      `-np.log(softmax(z)[0])` return? You may answer with a number, `inf` or `nan`.
    answer: float(-np.log(exps[0] / exps.sum()))
    mistakes:
      - value: 150
        reason: That is the true loss, but the probability underflows to 0 on the way.
    worked: The probability e^-150 underflows to 0, and −ln 0 is **inf**.

  - id: loss-skip-form
    kind: choice
    let:
      z: np.float32(1e9)
      log_sum: np.log(np.float32(2))
      good: "lambda loss: bool(abs(loss - math.log(2)) < 1e-6)"
    ask: >-
      Two float32 scores are both 10^9. With `m` their maximum and `s` the sum of `exp(z - m)`, which
      expression gives the right loss?
    choices:
      - text: "`log(s) - (z[t] - m)`"
        right: good(log_sum - (z - z))
      - text: "`(m + log(s)) - z[t]`"
        right: good((z + log_sum) - z)
        reason: Adding log(s) to 10^9 rounds it away.
      - text: "`(log(s) - z[t]) + m`"
        right: good((log_sum - z) + z)
        reason: Subtracting 10^9 from log(s) rounds log(s) away.
    worked: Only **`log(s) - (z[t] - m)`** lets the large numbers cancel before the small one joins.

  - id: loss-skip-tiny
    kind: choice
    let:
      rest: np.exp(np.float32(-30))
      good: "lambda loss: bool(abs(loss / math.exp(-30) - 1) < 1e-5)"
    ask: >-
      For the float32 scores [30, 0] and target 0, let `r = exp(-30)`. Which expression keeps the
      digits of the tiny loss?
    choices:
      - text: "`log1p(r)`"
        right: good(np.log1p(rest))
      - text: "`log(1 + r)`"
        right: good(np.log(1 + rest))
        reason: 1 + r rounds to 1.
      - text: "`log1p((1 + r) - 1)`"
        right: good(np.log1p((1 + rest) - 1))
        reason: r is lost as soon as it is added to 1.
    worked: >-
      **`log1p(r)`** never forms 1 + r.
