questions:
  - id: softmax-by-hand
    kind: number
    variants: [{a: 1, b: 2}, {a: 1, b: 3}, {a: 3, b: 2}]
    let:
      first: math.exp(a)
      second: math.exp(b)
      share: second / (first + second)
    ask: >-
      The scores are [{a}, {b}]. What probability does softmax give the **second** class?
      Use e^{a} ≈ {first:.2f} and e^{b} ≈ {second:.2f}.
    answer: share
    tolerance: 2 digits
    mistakes:
      - value: b / (a + b)
        reason: You divided the scores themselves. Softmax divides their exponentials.
      - value: 1 - share
        reason: That is the first class's probability. Put the second exponential on top.
      - value: second / first
        reason: Divide by the sum of both exponentials, the second class's own included.
    hint: Add the two exponentials. What share of that sum is the second one?
    worked: >-
      {second:.2f} / ({first:.2f} + {second:.2f}) ≈ **{share:#.2g}**. The first class gets the
      rest.
    drawn:
      from:
        a: "[k / 5 for k in range(3, 22)]"
        b: "[k / 5 for k in range(3, 22)]"

  - id: softmax-large-scores
    kind: choice
    variants: [{a: 1000}, {a: 50}, {a: 100}]
    let:
      exps: np.exp(np.float32([a, a + 1]))
      fits: np.isfinite(exps).all()
    ask: >-
      What does `plain` return for the float32 scores [{a}, {a + 1}]?
    choices:
      - text: Two probabilities that add up to 1
        right: fits
        reason: >-
          That is the answer on paper. The computer must first store e^{a}, and float32 ends near
          3.4 × 10^38.
      - text: "`[nan, nan]`"
        right: np.isnan(exps / exps.sum()).all()
        reason: >-
          e^{a + 1} is large, but float32 holds exponentials up to about e^88.
      - text: "`[inf, inf]`"
        reason: >-
          Follow it to the last step. An exponential is divided by a sum that is at least as large, and
          that never gives inf.
      - text: An overflow exception
        reason: By default NumPy at most warns of an overflow, and carries on.
    hint: >-
      float32 holds exponentials up to about e^88. Work out the exponentials, then the sum, then the division.
    worked: >-
      float32 holds exponentials up to about e^88, so
      {"both exponentials fit, and the result is **two probabilities**" if fits else
      "both exponentials are inf, and so is their sum. inf / inf is **NaN**"}.
    drawn:
      from:
        a: "[*range(15, 85), *range(91, 170)]"
      ask: >-
        What does `np.exp(z) / np.exp(z).sum()` give for the float32 scores [{a}, {a + 1}]?

  - id: softmax-low-scores
    kind: choice
    let:
      exps: np.exp(floatbook.samples.gpt2_full_logits()[2])
    ask: >-
      Every score is below −105. Which step of `plain` goes wrong **first** in float32?
    choices:
      - text: "`exp` gives 0 for every score"
        right: not exps.any()
      - text: "`exp` gives NaN, because the scores are negative"
        right: np.isnan(exps).any()
        reason: >-
          It is the logarithm that refuses negative input. e^-105 is 1 / e^105, a tiny positive
          number.
      - text: "`exp` gives −inf for every score"
        right: np.isinf(exps).all()
        reason: An exponential is never negative. Low scores give exponentials close to 0.
      - text: The sum of 50,257 exponentials overflows
        right: np.isinf(exps.sum())
        reason: A negative score has an exponential below 1, so this sum is below 50,257.
    hint: >-
      e^-105 is about 2.5 × 10^-46. The smallest positive float32 is about 1.4 × 10^-45.
    worked: >-
      Even the largest exponential is less than half of the smallest positive float32. So **every exponential
      rounds to 0**, the sum is 0, and the division is 0 / 0.

  - id: softmax-exact
    kind: number
    variants: [{a: 1000, gap: 1}, {a: -500, gap: 1}, {a: 7000, gap: 2}]
    let:
      share: 1 / (1 + math.exp(-gap))
    ask: >-
      In exact arithmetic, what probability does softmax give the **second** of the scores
      [{a}, {a + gap}]?
    answer: share
    tolerance: 2 digits
    mistakes:
      - value: 0.5
        reason: >-
          The scores look nearly equal, but their exponentials are not. Each step of 1 multiplies the
          exponential by e, however large the scores are.
      - value: 1 - share
        reason: That is the first class's probability. The higher score gets the larger share.
      - value: nan
        reason: That is what float32 gives. On paper nothing overflows or underflows.
      - value: 1
        reason: The second exponential is only {math.exp(gap):.2f} times the first, so it does not take all.
    hint: >-
      e^{a + gap} = e^{a} × e^{gap}. Divide the top and the bottom of the fraction by e^{a}.
    worked: >-
      Divide the top and the bottom by e^{a}. That leaves e^{gap} / (1 + e^{gap}) ≈
      **{share:.2f}**, just as for the scores [1, {1 + gap}].
    drawn:
      from:
        a: "[*range(-900, -150, 70), *range(130, 9000, 410)]"
        gap: (0.25, 0.5, 0.75, 1.25, 1.5, 1.75, 2.5, 3)

  - id: softmax-which-shift
    kind: choice
    variants: [{z: [-10, -6, 22]}, {z: [-90, -84, -60]}]
    let:
      mean: sum(z) / 3
      fits: "lambda c: bool(np.isfinite(np.exp(np.float16(z) - np.float16(c))).all())"
    ask: >-
      In float16, `exp` overflows above about 11. Which number, subtracted from the scores {z},
      keeps all three exponentials finite?
    choices:
      - text: Their minimum, {min(z)}
        right: fits(min(z))
        reason: The top score becomes {max(z) - min(z)}, and its exponential overflows.
      - text: Their mean, {mean}
        right: fits(mean)
        reason: >-
          That centres the scores, but the top one becomes {max(z) - mean}, and its exponential overflows.
      - text: Their maximum, {max(z)}
        right: fits(max(z))
    keep_order: true
    hint: The top score is the first to overflow. Work out where each shift puts it.
    worked: >-
      Subtracting **the maximum** gives {[score - max(z) for score in z]}. No score is above 0, so
      no exponential is above 1.

  - id: softmax-float16
    kind: choice
    variants: [{z: [10, 12]}, {z: [12, 13]}, {z: [8, 10]}]
    let:
      exps: np.exp(np.float16(z))
      result: exps / exps.sum()
      lost: int(np.isnan(result).sum())
      share: 1 / (1 + math.exp(z[1] - z[0]))
    ask: >-
      What does the **plain** softmax give for the scores {z} in float16?
    choices:
      - text: "`[0, nan]`"
        right: lost == 1 and result[0] == 0
        reason: >-
          That needs just one of the exponentials to overflow. Compare each score with 11.1.
      - text: "`[nan, nan]`"
        right: lost == 2
        reason: >-
          e^{z[0]} fits in float16, and a finite number divided by a positive sum is never NaN.
      - text: "`[0, 1]`"
        reason: >-
          You may have taken inf / inf to be 1. It is NaN: an inf does not say how large the number
          was.
      - text: "`[{share:.2f}, {1 - share:.2f}]`"
        right: lost == 0
        reason: >-
          That is the true answer, but e^{z[1]} is {math.exp(z[1]):.0f}, and float16 ends at 65504.
    hint: Find each exponential, then the sum. Then do the two divisions one at a time.
    worked: >-
      The exponentials are {float(exps[0])} and {float(exps[1])}, and their sum is
      {float(exps.sum())}. Dividing gives **[{float(result[0]):.2g}, {float(result[1]):.2g}]**.
    drawn:
      from:
        z: "[[k / 4, k / 4 + step] for k in range(28, 56) for step in (0.5, 1, 1.5, 2, 2.5, 3)]"
      where: all(not 10.5 < score < 11.25 for score in z)
      ask: >-
        What does `np.exp(z) / np.exp(z).sum()` give for the float16 scores {z}?

  - id: softmax-global-maximum
    kind: choice
    variants: [{high: 1000}, {high: 20}]
    let:
      exps: np.exp(np.float32([1, 2]) - (high + 1))
      result: exps / exps.sum()
    ask: >-
      A float32 batch has the rows [{high}, {high + 1}] and [1, 2]. You subtract {high + 1} from
      every score, take `exp`, and divide each row by its own sum. What does the **second** row give?
    choices:
      - text: "`[0.27, 0.73]`"
        right: abs(result[1] - 0.731) < 0.001
        reason: >-
          On paper, yes. But the row has become [{-high}, {1 - high}]. Is that inside the window?
      - text: "`[nan, nan]`"
        right: np.isnan(result).all()
        reason: >-
          The row becomes [{-high}, {1 - high}], which is still inside float32's window.
      - text: "`[0, 0]`"
        reason: >-
          The row is divided by its own sum. If both exponentials were 0, that sum would be 0 as well.
    hint: Write down the shifted second row. In float32, `exp` gives 0 below about −104.
    worked: >-
      The row becomes [{-high}, {1 - high}].
      {"Both exponentials are 0, and 0 / 0 is **NaN**." if np.isnan(result).all() else
      "Both exponentials fit, so the result is **right**. Tests with mild scores miss this mistake."}

  - id: softmax-mask
    kind: number
    variants: [{score: 2, kept: 2}, {score: -300, kept: 4}, {score: 900, kept: 5}]
    let:
      z: np.float64([score, -inf] + [score] * (kept - 1))
      exps: np.exp(z - z.max())
    ask: >-
      What probability does the shifted softmax give the **first** of the scores
      [{score}, −inf, {", ".join([str(score)] * (kept - 1))}]?
    answer: float(exps[0] / exps.sum())
    tolerance: 2 digits
    mistakes:
      - value: nan
        reason: >-
          No step makes a NaN. −inf minus a finite number is −inf, and its exponential is 0.
      - value: 1 / (kept + 1)
        reason: The masked class takes no share. Its exponential is 0.
      - value: 1
        reason: That is its exponential. It still has to be divided by the sum.
    hint: Subtract the maximum, then take each exponential. What does e^z approach as z falls?
    worked: >-
      After the shift, {kept} scores are 0 and have the exponential 1. The masked one has the exponential 0. So
      the first class gets 1 / {kept} = **{1 / kept}**.

  - id: softmax-bfloat16-tie
    kind: number
    variants: [{a: 1000, b: 1001}, {a: 1000, b: 1003}, {a: 256, b: 257}]
    let:
      stored: float(round_to(b, bfloat16))
      gap: explain(a, bfloat16).above.value - a
      share: 1 / (1 + math.exp(stored - a))
    ask: >-
      The scores [{a}, {b}] are stored in bfloat16. What probability does the **shifted** softmax
      give the first class?
    answer: share
    tolerance: 2 digits
    mistakes:
      - value: 1 / (1 + math.exp(b - a))
        reason: That would be right if bfloat16 could store {b}. Can it?
      - value: nan
        reason: The shift does prevent the overflow. Look at the scores before the shift.
    hint: bfloat16 has 7 mantissa bits, so its values just above {a} are {gap} apart.
    worked: >-
      bfloat16 stores {b} as {stored}. The shifted scores are [{a - stored}, 0], and the first
      class gets **{share:.2g}** in place of {1 / (1 + math.exp(b - a)):.2g}.
    drawn:
      from:
        a: "[*range(258, 506, 2), *range(516, 1016, 12)]"
        b: (a + 1, a + 3, a + 5)
      where: stored - a <= 4
      ask: >-
        The scores [{a}, {b}] are stored in bfloat16. Softmax then subtracts their maximum, and makes no
        error of its own. What probability does it give the first class?

skip_test:
  - id: softmax-skip-underflow
    kind: choice
    let:
      exps: np.exp(np.float32([-200, -199]))
    ask: >-
      What does `np.exp(z) / np.exp(z).sum()` give for the float32 scores [−200, −199]?
    choices:
      - text: "`[nan, nan]`"
        right: np.isnan(exps / exps.sum()).all()
      - text: "`[0.27, 0.73]`"
        reason: That is the true softmax, but both exponentials underflow to 0.
      - text: "`[0, 0]`"
        reason: Those are the exponentials. Their sum is 0 too.
    worked: Both exponentials underflow to 0, and 0 / 0 is **NaN**.

  - id: softmax-skip-sum
    kind: number
    let:
      z: np.float32([500, 500, 500, -inf, 100])
    ask: >-
      You subtract the maximum from the float32 scores [500, 500, 500, −inf, 100] and take `exp`.
      What is the sum of the results?
    answer: float(np.exp(z - z.max()).sum())
    mistakes:
      - value: nan
        reason: −inf minus 500 is −inf, whose exponential is 0.
    worked: The exponentials are 1, 1, 1, 0 and 0, so the sum is **3**.

  - id: softmax-skip-axis
    kind: choice
    let:
      z: np.arange(9.0).reshape(3, 3)
      centred: "lambda top: bool(((z - top).max(axis=-1) == 0).all())"
    ask: >-
      `z` has one row of scores for each example. What should softmax subtract from it?
    choices:
      - text: "`z.max(axis=-1, keepdims=True)`"
        right: centred(z.max(axis=-1, keepdims=True))
      - text: "`z.max(axis=-1)`"
        right: centred(z.max(axis=-1))
        reason: Without `keepdims`, the maxima line up with the columns.
      - text: "`z.max()`"
        right: centred(z.max())
        reason: A row far below the largest score would underflow to all zeros.
      - text: "`z.max(axis=0, keepdims=True)`"
        right: centred(z.max(axis=0, keepdims=True))
        reason: That is each column's maximum.
    worked: Each row needs **its own maximum, kept as a column**.

  - id: softmax-skip-limits
    kind: choice
    let:
      breaks: "lambda z: bool(np.isnan(np.exp(np.float32(z) - np.float32(z).max())).any())"
    ask: Which float32 row gives NaN even after its maximum is subtracted?
    choices:
      - text: "[−inf, −inf]"
        right: breaks([-inf, -inf])
      - text: "[−inf, 0]"
        right: breaks([-inf, 0])
        reason: One mask is fine. This row gives [0, 1].
      - text: "[10^30, 10^30]"
        right: breaks([1e30, 1e30])
        reason: The shift turns it into [0, 0].
      - text: "[−5000, 5000]"
        right: breaks([-5000, 5000])
        reason: The first exponential underflows, but the second is 1. This row gives [0, 1].
    worked: >-
      In **[−inf, −inf]** the maximum is −inf, and −inf − (−inf) is NaN.
