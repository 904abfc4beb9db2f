questions:
  - id: sum-order
    kind: number
    variants: [{terms: [256, 1, 1], gap: 2}, {terms: [512, 1, 1, 1, 1], gap: 4}, {terms: [128, 0.5, 0.5], gap: 1}]
    let:
      total: float(np.cumsum(np.array(terms, ml_dtypes.bfloat16))[-1])
    ask: >-
      What does `running` return for the bfloat16 terms {terms}? Just above {terms[0]}, bfloat16
      values are {gap} apart.
    answer: total
    mistakes:
      - value: sum(terms)
        reason: >-
          That is the true sum, and bfloat16 can hold it. But the total is rounded after *every*
          addition, not just the last.
      - value: terms[0] + terms[1]
        reason: bfloat16 has no {terms[0] + terms[1]}. Which neighbour does it round to?
      - value: terms[0] + 2 * gap
        reason: Nothing rounds up here. No term is more than half a gap, and a tie goes to {terms[0]}.
    hint: Work out {terms[0]} + {terms[1]} and round it. Only then add the next term.
    worked: >-
      {terms[0]} + {terms[1]} rounds back to {terms[0]}. The same happens to each later term, so the
      result is **{total}**.
    drawn:
      from:
        gap: (2, 4, 8)
        large: range(132 * gap, 250 * gap, 6 * gap)
        before: (0, 4, 8)
        after: (2, 4)
        terms: "[[gap // 2] * before + [large] + [gap // 2] * after]"
      ask: >-
        A bfloat16 running sum adds {terms} from left to right. Near {large}, bfloat16 values are {gap}
        apart. What is the result?
      mistakes:
        - value: sum(terms)
          reason: That is the true sum. But the total is rounded after *every* addition, not just the last.
        - value: large
          when: before > 0
          reason: The small terms in front are added to each other first, and together they count.
      hint: Round after each addition. A tie goes to the value whose mantissa is even.
      worked: >-
        Once {large} is in, the total is exactly {total}. Each later term is half a gap, and the tie goes
        back to this total, whose mantissa is even. So the result is **{total}**.

  - id: sum-split
    kind: choice
    let:
      terms: floatbook.samples.gpt2_layer_inputs()[56] * floatbook.samples.gpt2_weights()
      add: "lambda part: np.cumsum(part, axis=1)[:, -1]"
      apart: abs(add(terms) - (add(terms[:, :384]) + add(terms[:, 384:])))
      differ: int((apart > 0).sum())
    ask: >-
      `whole` and `split` each hold 256 sums of the same float32 terms. How do they compare?
    choices:
      - text: All are equal
        right: differ == 0
        reason: >-
          float32 rounds each addition too. The second half now starts from 0, so its totals are
          different numbers, and round differently.
      - text: A handful differ, in their last digits
        right: 0 < differ < 20
        reason: >-
          Each sum has hundreds of roundings that changed. It takes luck for them to come out the same.
      - text: Most differ, in their last digits
        right: differ > 128 and apart.max() < 1e-5
      - text: Most differ, in their first digits
        right: np.median(apart) > 0.01
        reason: >-
          Each rounding changes only the seventh or eighth digit of a total, and they go both ways.
    keep_order: true
    hint: How many roundings does one sum have? How large is each, in a format with seven digits?
    worked: >-
      Nearly every addition rounds, by a tiny amount that depends on the total so far. So **most
      differ, in their last digits**: {differ} of the 256.

  - id: sum-stall
    kind: number
    variants: [{term: 0.1}, {term: 0.2}, {term: 0.05}]
    let:
      total: float(np.cumsum(np.full(1000, term, ml_dtypes.bfloat16))[-1])
    ask: >-
      Where does a bfloat16 running sum of a thousand {term}s end? The gap is 1/16 from 8 to 16, and
      doubles at each power of two.
    answer: total
    mistakes:
      - value: round(1000 * term)
        reason: That is the true sum. Is {term} still large enough to move a total of half that size?
      - value: total / 2
        reason: >-
          There the gap is {total / 256}. The term is less than a gap but more than *half* of one,
          so the total still rounds up.
      - value: total * 2
        reason: It never gets that far. From {total} up, half a gap is already {total / 256}.
      - value: 256
        reason: That is where a sum of 1s stops. Smaller terms are absorbed sooner.
    hint: Find the first power of two at which half a gap is more than {term}.
    worked: >-
      From {total} up the gap is {total / 128}. Half of that is more than {term}, so every further
      addition rounds back to **{total}**.
    drawn:
      from:
        term: "[k / 1000 for k in range(9, 245)]"
      where: 0.05 < math.log2(term) % 1 < 0.95

  - id: sum-pairs
    kind: number
    variants: [{n: 1024}, {n: 64}, {n: 65536}]
    let:
      levels: int(math.log2(n))
    ask: >-
      In a running sum of {n} terms, the first term goes through {n - 1} additions. How many does it
      go through in a pairwise sum?
    answer: levels
    mistakes:
      - value: n - 1
        reason: That is the count for the whole sum. Follow just one term down to the result.
      - value: n // 2
        reason: That is the number of pairs in the first round. One term is in only one of them.
      - value: n // 2 - 1
        reason: Each half is itself added in pairs, not by a running sum.
      - value: levels + 1
        reason: Count the halvings, not the rows. Two terms need one addition.
    hint: Each round of additions halves the count of numbers. How many halvings take {n} to 1?
    worked: >-
      {n} is 2^{levels}, so there are **{levels}** rounds. A term is in one addition of each.
    slips:
      - value: 2**answer
        note: That is a number of terms. Type only how many additions there are.
    drawn:
      from:
        n: "[round(1.04**k) for k in range(90, 350)]"
      where: 0.02 < math.log2(n) % 1 < 0.98
      let:
        levels: math.ceil(math.log2(n))
      ask: >-
        A pairwise sum adds {n} terms in rounds, and a term with no partner waits for the next round. What
        is the largest number of additions that any one term goes through?
      mistakes:
        - value: n - 1
          reason: That is the count for the whole sum. Follow just one term down to the result.
        - value: levels - 1
          reason: That many rounds can add up only {2 ** (levels - 1)} terms.
        - value: levels + 1
          reason: Count the halvings, not the rows. Two terms need one addition.
      worked: >-
        Each round halves the count, and {n} lies between 2^{levels - 1} and 2^{levels}. So there are
        **{levels}** rounds, and the first term is in one addition of each.

  - id: sum-lost
    kind: number
    variants: [{total: 256, term: 2.75}, {total: 256, term: 1.5}, {total: 512, term: 5}]
    let:
      new: float(round_to(total + term, bfloat16))
      arrived: new - total
    ask: >-
      In bfloat16, `total` is {total} and `term` is {term}. So `new = total + term` rounds to {new}.
      What is `term - (new - total)`, in bfloat16?
    answer: term - arrived
    tolerance: exact
    mistakes:
      - value: 0
        reason: On paper it is 0. But `new` was rounded, so `new - total` is not {term}.
      - value: arrived
        reason: That is `new - total`, the part that arrived. Take it away from the term.
      - value: arrived - term
        reason: The size is right. Check the sign, by subtracting in the order given.
    hint: Do the brackets first. Both results are small, and bfloat16 holds them exactly.
    worked: >-
      The total grew by {new} − {total} = {arrived}. That leaves {term} − {arrived} =
      **{term - arrived}**, which is exactly what the rounding lost.
    drawn:
      from:
        total: range(264, 1000, 28)
        term: "[k / 4 for k in range(5, 40, 3)]"

  - id: sum-variance
    kind: choice
    variants: [{start: 10000}, {start: 20000}]
    let:
      x: np.float32([0, 1, 2]) + start
      got: float((x * x).mean() - x.mean() ** 2)
      gap: float(np.spacing(x[0] ** 2))
    ask: >-
      What does `one_pass` return for {x}? The squares are near {start**2:,}, where float32 values
      are {gap} apart.
    choices:
      - text: 2/3, to seven digits
        right: abs(got - 2 / 3) < 1e-6
        reason: >-
          The two halves of the formula each have seven good digits. Their difference need not.
      - text: 2/3, but only to two or three digits
        right: 1e-6 < abs(got - 2 / 3) < 0.01
        reason: Two multiples of {gap} cannot differ by anything near 2/3.
      - text: A multiple of {gap}, perhaps 0
        right: got % gap == 0
      - text: inf or NaN, from overflow
        right: not math.isfinite(got)
        reason: float32 goes up to about 3.4 × 10^38. The squares fit easily.
    keep_order: true
    hint: Both halves of the formula are float32 values near {start**2:,}. What can their difference be?
    worked: >-
      Both halves are rounded to multiples of {gap}, so their difference is **a multiple of {gap}**
      too. Here it is {got}.

  - id: sum-tolerance
    kind: choice
    let:
      terms: floatbook.samples.gpt2_layer_inputs()[56] * floatbook.samples.gpt2_weights()
      add: "lambda part: np.cumsum(part, axis=1)[:, -1]"
      whole: add(terms)
      failed: abs(whole[~np.isclose(add(terms[:, :384]) + add(terms[:, 384:]), whole)])
      typical: np.median(abs(whole))
    ask: >-
      The differences are up to about 0.000004. Which outputs fail `np.isclose(split, whole)`?
    choices:
      - text: None of them
        right: len(failed) == 0
        reason: For an output of 0.01, the allowance is only about 0.0000001.
      - text: Some of the largest
        right: len(failed) > 0 and failed.min() > typical
        reason: A large output gets a large allowance. For an output of 2, it is 0.00002.
      - text: Some of those nearest to 0
        right: len(failed) > 0 and failed.max() < typical / 5
      - text: All that are not exactly equal
        right: len(failed) > 128
        reason: An output of 1 is allowed to be off by 0.00001, which is more than any difference.
    hint: Work out the allowance for an output of 2, and for one of 0.01.
    worked: >-
      The allowance shrinks with the output, but the error does not. So {len(failed)} of **those
      nearest to 0** fail.
    drawn:
      from:
        large: (0.6, 1.5, 2, 3, 4.5)
        small: (0.02, 0.03, 0.05, 0.08)
        difference: (4e-8, 7e-8, 1e-7, 1.5e-6, 2e-6, 3e-6, 6e-5, 8e-5, 2e-4)
      let:
        terms: None
        add: None
        whole: None
        typical: None
        failed: "[x for x in (large, small) if not np.isclose(x + difference, x)]"
      ask: >-
        `np.isclose` allows a difference of 1e-8 plus 1e-5 times the expected value. Two outputs should be
        {large} and {small}, and each is off by {difference}. Which of them fail?
      choices:
        - text: Neither
          right: failed == []
          reason: &allowances >-
            {large} is allowed {1e-8 + 1e-5 * large:.2g}, and {small} is allowed {1e-8 + 1e-5 * small:.2g}.
        - text: Only {large}
          right: failed == [large]
          reason: The larger output gets the larger allowance.
        - text: Only {small}
          right: failed == [small]
          reason: *allowances
        - text: Both
          right: failed == [large, small]
          reason: *allowances
      hint: Work out the allowance for each output.
      worked: >-
        The allowances are {1e-8 + 1e-5 * large:.2g} and {1e-8 + 1e-5 * small:.2g}. A difference of
        {difference} is beyond **{("neither", "only the smaller one", "both")[len(failed)]}**.

skip_test:
  - id: sum-skip-order
    kind: number
    let:
      total: float(np.cumsum(np.float16([1, 1, 2048, 0.5, 0.5, 0.5, 0.5]))[-1])
    ask: >-
      A float16 accumulator adds 1, 1, 2048, 0.5, 0.5, 0.5, 0.5 in that order. Above 2048 the gap
      is 2. What is the result?
    answer: total
    mistakes:
      - value: 2052
        reason: That is the true sum. Each 0.5 meets a large total on its own.
      - value: 2048
        reason: The two 1s are added first, and their 2 is a whole gap.
    worked: 1 + 1 + 2048 is exactly 2050. Each 0.5 is then absorbed, which leaves **{total}**.

  - id: sum-skip-batch
    kind: choice
    ask: >-
      A model always picks the likeliest token, and has no random step. Why can the batch size still
      change its answer?
    choices:
      - text: The library adds each sum's terms in a different order
        right: true
      - text: The hardware rounds up or down at random
        reason: Ordinary rounding is fixed. The same additions in the same order give the same bits.
      - text: A larger batch makes each sum longer
        reason: Each example has its own sums, with the same terms in any batch.
    proof: round_to(round_to(256 + 1, bfloat16) + 1, bfloat16) != round_to(256 + 2, bfloat16)
    worked: >-
      The batch size decides how sums are cut up. **Another order** rounds differently, and that can
      swap two close scores.

  - id: sum-skip-variance
    kind: choice
    let:
      x: np.float32([11000, 11001, 11002])
    ask: >-
      In float32, mean(x^2) − mean(x)^2 is negative for {x}. Which change gives the right variance?
    choices:
      - text: Subtract the mean from each entry, then square
        right: (x * x).mean() < x.mean() ** 2 and abs(x.var() - 2 / 3) < 1e-6
      - text: Clip the result at 0
        reason: That gives 0. The true variance is 2/3.
      - text: Take the absolute value of the result
        reason: The result is all rounding error, whichever sign it has.
      - text: Use a compensated sum for both means
        reason: The squares are rounded to multiples of 8 before any sum sees them.
    worked: >-
      **Subtracting first** gives −1, 0 and 1 exactly, and leaves nothing large to cancel.

  - id: sum-skip-tolerance
    kind: choice
    ask: >-
      Terms of size about 1 cancel to a sum of 0.0001. Two correct float32 programs differ on it by
      0.000001. What should the test do?
    choices:
      - text: Allow an absolute error that follows the size of the terms
        right: true
      - text: Raise the relative tolerance to 2%
        reason: That would let through real bugs in all the larger results.
      - text: Round both to bfloat16, and demand equality
        reason: Two close numbers can round to different neighbours. These are also 1% apart.
    proof: np.isclose(1.01e-4, 1e-4, atol=4e-6) and not np.isclose(1.01e-4, 1e-4)
    worked: A sum's error follows its terms and not its result, so it needs **an absolute tolerance**.
