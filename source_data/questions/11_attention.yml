questions:
  - id: attention-mix
    kind: number
    variants: [{score: 3, v: [10, 20, 90]}, {score: -5, v: [2, 6, 40]}]
    let:
      exps: np.exp([0, 0, -inf])
    ask: >-
      One query's scores are [{score}, {score}, −inf]. The three values are {v}. What is its output?
    answer: float(exps @ v / exps.sum())
    mistakes:
      - value: sum(v) / 3
        reason: That gives the third value a share too. Its score is −inf, so its share is 0.
      - value: v[0] + v[1]
        reason: The shares must add up to 1, so each of the two gets a half.
      - value: (v[0] + v[1]) / 3
        reason: The masked key adds nothing to the softmax's sum, so the other two get a half each.
      - value: score * (v[0] + v[1])
        reason: Take the softmax of the scores before you multiply.
    hint: Equal scores get equal shares, and e^-inf is 0.
    worked: >-
      The shares are [0.5, 0.5, 0]. So the output is 0.5 × {v[0]} + 0.5 × {v[1]} =
      **{(v[0] + v[1]) / 2}**.
    drawn:
      from:
        first: range(3, 60, 4)
        v: "[[first, second, 70 + first * second % 29] for second in range(5, 70, 4)]"
        score: "[sum(v) % 17 - 8]"
      ask: >-
        In attention, one query's scores are [{score}, {score}, −inf]. The three values are {v}. What is
        its output?

  - id: attention-empty-rows
    kind: number
    variants: [{blanks: 2, real: 3}, {blanks: 5, real: 2}, {blanks: 3, real: 6}]
    let:
      n: blanks + real
      keep: np.tri(n, dtype=bool) & (np.arange(n) >= blanks)
    ask: >-
      A prompt has {blanks} blanks, then {real} real tokens. All {n} have a row of scores. With both
      masks, how many rows have no key left to look at?
    answer: int((~keep.any(axis=1)).sum())
    mistakes:
      - value: 0
        reason: >-
          Either mask alone leaves a key in every row. But a blank's past is all blanks, and so is
          the blank itself.
      - value: blanks + 1
        reason: The first real token can see itself.
      - value: 1
        reason: The second blank may look back at the first, but the padding mask hides that too.
    hint: List what the causal mask lets each token see. Then cross out the blanks.
    worked: >-
      Each blank sees only blanks, and those are hidden. Each real token sees at least itself. So
      **{blanks}** rows are empty.
    drawn:
      from:
        blanks: range(2, 20)
        real: range(2, 16)
      where: blanks != real
      ask: >-
        A prompt has {blanks} padding blanks, then {real} real tokens. All {n} have a row of scores. With
        both the causal mask and the padding mask, how many rows have no key left to look at?

  - id: attention-next-layer
    kind: number
    variants: [{blanks: 2, real: 3}, {blanks: 1, real: 7}]
    let:
      n: blanks + real
      values: np.where(np.arange(n) < blanks, nan, 1)
      shares: np.tri(n)[blanks:] * (np.arange(n) >= blanks)
    ask: >-
      In the next layer, every blank's value is NaN, and the mask still hides the blanks. Of the
      {real} **real** tokens, how many get NaN from `attend`?
    answer: int(np.isnan((shares * values).sum(axis=1)).sum())
    mistakes:
      - value: 0
        reason: The mask makes a blank's share 0. But `attend` still multiplies it by the value.
      - value: 1
        reason: Every row mixes the whole list of values, not just its neighbour's.
      - value: n
        reason: All {n} outputs are NaN, but count only the real tokens.
    hint: What is 0 × NaN?
    worked: >-
      Every row's sum has the term 0 × NaN, which is NaN. So all **{real}** get NaN.

  - id: attention-finite-mask
    kind: number
    variants: [{n: 5}, {n: 4}, {n: 10}]
    let:
      z: np.full(n, -1e9)
      exps: np.exp(z - z.max())
    ask: >-
      All {n} scores of an empty row are set to −1e9. What share does our `softmax` give the last
      key, which lies in the future?
    answer: float(exps[-1] / exps.sum())
    tolerance: 1%
    mistakes:
      - value: 0
        reason: It would be 0 beside a real score. Here the maximum is −1e9 too, and is subtracted first.
      - value: nan
        reason: That takes −inf. With a finite number, −1e9 − (−1e9) is just 0.
      - value: 1
        reason: That is its exponential. Now divide by the sum of all {n}.
    hint: Subtract the row's maximum. What are the scores now?
    worked: >-
      After the shift every score is 0 and every exponential is 1. Each key gets 1/{n} = **{1 / n:.3g}**.
    drawn:
      from:
        n: range(3, 180)
      ask: >-
        A mask sets all {n} scores of a row to −1e9. What share does a softmax that subtracts the maximum
        give the last key?

  - id: attention-added-mask
    kind: number
    variants: [{score: -20}, {score: -10}, {score: -40}]
    let:
      got: float(np.float16(-65504) + np.float16(score))
    ask: >-
      The lowest finite float16 is −65504, and the gap there is 32. Add this mask to a score of
      −{-score}. What does float16 store? You may answer with a number, `inf`, `-inf` or `nan`.
    answer: got
    mistakes:
      - value: -65504 + score
        reason: That is the true sum. float16 has no finite value below −65504.
      - value: -65504
        when: got == -inf
        reason: It rounds back only if it is less than half a gap beyond the end. This is further.
      - value: -inf
        when: got != -inf
        reason: It is less than half a gap beyond the end, so it rounds back.
      - value: -65536
        reason: That would be the next value, but the format has ended.
      - value: inf
        reason: Overflow keeps the sign.
    hint: Half a gap is 16. Anything that far beyond the end overflows.
    worked: >-
      The true sum is {-score} beyond the end, and half a gap is 16. So it
      {"overflows to" if got == -inf else "rounds back to"} **{got}**.
    drawn:
      from:
        score: "[-k / 8 for k in range(8, 250) if k != 8 * 16]"

  - id: attention-rescale
    kind: number
    variants: [{old: 2, new: 4, total: 1.37}, {old: 5, new: 6, total: 2.5}, {old: -7, new: -4, total: 3}]
    let:
      factor: math.exp(old - new)
    ask: >-
      With the maximum {old} subtracted, the exponentials so far add up to {total}. The maximum now rises
      to {new}. What would those same exponentials add up to with {new} subtracted? Use
      e^{new - old} ≈ {1 / factor:.2f}.
    answer: total * factor
    tolerance: 2 digits
    mistakes:
      - value: total
        reason: A larger shift makes every exponential smaller, so their sum changes too.
      - value: total / factor
        reason: You are subtracting more from each score, so the exponentials shrink. Divide.
      - value: factor
        reason: That is the factor. Multiply the old sum by it.
      - value: total - (new - old)
        reason: The shift is subtracted from the scores. That *divides* their exponentials.
    hint: Each shifted score goes down by {new - old}. What does that do to its exponential?
    worked: >-
      Each exponential is divided by e^{new - old}, and so is their sum: {total} / {1 / factor:.2f} ≈
      **{total * factor:.3f}**.
    drawn:
      from:
        old: range(-6, 9)
        new: range(old + 1, old + 4)
        total: "[(k + old) / 20 for k in range(30, 130, 15)]"
      ask: >-
        An online softmax has subtracted the maximum {old}, and its exponentials so far add up to {total}.
        The maximum now rises to {new}. What do those same exponentials add up to with {new} subtracted?
        Use e^{new - old} ≈ {1 / factor:.3f}.

  - id: attention-masked-tile
    kind: number
    variants: [{v: [10, 20, 30, 40]}, {v: [1, 1, 4, 8]}]
    let:
      first: np.exp(np.float32([-inf, -inf]) - np.float32(-inf)).sum()
    ask: >-
      The scores are [−inf, −inf, 1, 1], and the values are {v}. What does `online` return, with its
      tiles of two? You may answer with a number, `inf` or `nan`.
    answer: float((first * 0 + v[2] + v[3]) / (first * 0 + 2))
    mistakes:
      - value: (v[2] + v[3]) / 2
        reason: >-
          That is the true output. But `online` meets the first tile before it has seen any finite
          score.
      - value: 0
        reason: The first tile's exponentials would be 0 under a finite shift. What is the shift here?
    hint: In the first tile, `new` is −inf. Work out `tile - new`.
    worked: >-
      The first tile computes −inf − (−inf), so the sum is NaN. The next factor is 0, but 0 × NaN is
      still **NaN**.

  - id: attention-long-row
    kind: choice
    variants: [{n: 256000}, {n: 32000}]
    let:
      total: np.float16(n)
      share: np.float16(1) / total
    ask: >-
      A float16 row has {n:,} equal scores. NumPy adds their exponentials in float32, then stores the sum
      in float16. What share does each score get?
    choices:
      - text: About 1/{n:,}
        right: abs(float(share) * n - 1) < 0.02
        reason: float16 can hold that share, but it must hold the sum first. It ends at 65504.
      - text: Exactly 0
        right: share == 0
        reason: That needs an infinite sum, and {n:,} fits in float16.
      - text: NaN
        right: np.isnan(share)
        reason: Each exponential is 1. Even 1 / inf is not NaN.
      - text: 1/2048
        reason: A float16 accumulator would stall at 2048. This one is float32.
    hint: After the shift, every exponential is 1. Does their sum fit in float16?
    worked: >-
      The exponentials add up to {n:,}, which float16 stores as {total}. So each share is
      {"1 / inf, which is **exactly 0**" if share == 0 else "**about 1/32,000**"}.

  - id: attention-positions
    kind: number
    variants: [{start: 4096, count: 16}, {start: 1024, count: 9}, {start: 512, count: 9}]
    let:
      stored: np.unique(round_to(np.arange(start, start + count), bfloat16))
      gap: start // 128
    ask: >-
      bfloat16 has 128 values from {start} up to {2 * start}. How many different values do the
      {count} positions {start} to {start + count - 1} become?
    answer: len(stored)
    mistakes:
      - value: count
        reason: Whole numbers are all exact only up to 256. Work out the gap here.
      - value: gap
        reason: That is the gap. How many values do these positions round to?
      - value: 2
        when: len(stored) == 1
        reason: The last position is {count - 1} above {start}, which is less than half a gap.
    hint: The gap is {start} / 128. Each position rounds to the nearest multiple of it.
    worked: >-
      The gap is {gap}, so these positions round to {stored}. The count is **{len(stored)}**.
    drawn:
      from:
        start: (512, 1024, 2048, 4096, 8192, 16384)
        count: range(4, min(start // 20, 90))
      where: (count - 1) % gap != gap // 2

  - id: attention-rope-repair
    kind: choice
    let:
      angles: np.arange(8192.0)
      early: abs(np.cos(round_to(angles, bfloat16)) - np.cos(angles)).max()
      late: abs(round_to(np.cos(angles), bfloat16) - np.cos(angles)).max()
      half: abs(np.cos(round_to(angles, float16)) - np.cos(angles)).max()
    ask: >-
      The turned vectors must end up in 16 bits. Which plan keeps every cosine within 0.01 of the
      truth, for 8,192 positions?
    choices:
      - text: Round the angle to bfloat16, then take its cosine in float32
        right: early < 0.01
        reason: The angle is already off by up to 16 radians. No later step can undo that.
      - text: Take the cosine in float32, then round it to bfloat16
        right: late < 0.01
      - text: Do every step in float16
        right: half < 0.01
        reason: Above 4096, float16 values are 4 apart. An angle can still be off by 2 radians.
    hint: Rounding error grows with a number's size. Which is smaller, the angle or its cosine?
    worked: >-
      **Take the cosine first.** Its size is at most 1, so rounding moves it by {late:.3f} at most.

skip_test:
  - id: attention-skip-empty
    kind: choice
    let:
      z: np.full(4, np.finfo(np.float32).min)
      shares: np.exp(z - z.max()) / np.exp(z - z.max()).sum()
    ask: >-
      All four scores of a row are replaced by the lowest finite float32. What does a softmax that
      subtracts the maximum give?
    choices:
      - text: Four shares of 0.25
        right: (shares == 0.25).all()
      - text: Four zeros
        reason: The shift turns every score into 0, so every exponential is 1.
      - text: Four NaNs
        reason: That is what −inf gives. These scores are finite.
    worked: The scores are equal, so they get **equal shares**. The mask has hidden nothing.

  - id: attention-skip-online
    kind: number
    let:
      total: float(np.exp(np.array([0, 0, 1]) - 1).sum())
    ask: >-
      Online softmax holds a maximum of 0 and a sum of 2. The next tile is the single score 1. What
      is the new sum? Use e ≈ 2.72.
    answer: total
    tolerance: 2 digits
    mistakes:
      - value: 3
        reason: The maximum rose, so the old sum must be rescaled.
      - value: 2 + math.e
        reason: The shift is now 1, so the new exponential is e^0.
    worked: The old sum is rescaled to 2 / e, and the new exponential is 1. That makes **{total:.2f}**.

  - id: attention-skip-start
    kind: choice
    ask: >-
      A float32 online softmax starts its maximum at 0, in place of −inf. Which row does that break?
    choices:
      - text: "[−200, −201]"
        right: np.exp(np.float32([-200, -201])).sum() == 0
      - text: "[200, 201]"
        reason: The maximum rises to 201 as usual.
      - text: "[−inf, 1]"
        reason: The first exponential is 0, and then the maximum rises to 1.
    worked: For **[−200, −201]** the maximum stays at 0. Both exponentials underflow, and the end is 0 / 0.

  - id: attention-skip-rope
    kind: number
    ask: Positions are stored in bfloat16. What is the first whole number that it cannot hold?
    answer: next(n for n in range(1000) if round_to(n, bfloat16) != n)
    mistakes:
      - value: 256
        reason: 256 is a power of two, so it is exact. The gap after it is 2.
      - value: 2049
        reason: That is float16's. bfloat16 has three fewer mantissa bits.
    worked: Above 256 the gap is 2, so **257** collides with 256.
