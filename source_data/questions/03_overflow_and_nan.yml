questions:
  - id: nan-square
    kind: choice
    variants: [{x: 300}, {x: 200}, {x: 256}]
    let:
      square: np.float16(x) * np.float16(x)
    ask: >-
      What does NumPy give for {x} × {x} in float16?
    keep_order: true
    choices:
      - text: "{x * x}"
        right: float(square) == x * x
        reason: That is beyond 65504, and NumPy does not switch to a wider format for you.
      - text: 65504, the largest value
        right: square == 65504
        reason: >-
          {"float16 does not stop at its largest value. It has a special pattern for results beyond it."
          if square == inf else "The product is well below that."}
      - text: "`inf`"
        right: square == inf
        reason: "{x * x} is below 65504, so it fits."
      - text: It stops with an error
        reason: That might be kinder, but by default the program carries on.
    hint: Compare the true product with 65504. What does an exponent of all ones mean?
    worked: >-
      The true product is {x * x}, which is {"beyond" if square == inf else "below"} 65504. The
      result is **{square}**.
    drawn:
      from:
        x: range(110, 420, 7)
        y: range(151, 360, 26)
      where: x != y and abs(x * y - 65504) > 200
      let:
        square: np.float16(x) * np.float16(y)
      ask: What does NumPy give for {x} × {y} in float16?
      choices:
        - text: About {x * y}
          right: square < 65504
          reason: That is beyond 65504, and NumPy does not switch to a wider format for you.
        - text: 65504, the largest value
          reason: >-
            {"float16 does not stop at its largest value. It has a special pattern for results beyond it."
            if square == inf else "The product is below that."}
        - text: "`inf`"
          right: square == inf
          reason: "{x * y} is below 65504, so it fits."
        - text: It stops with an error
          reason: That might be kinder, but by default the program carries on.
      worked: >-
        The true product is {x * y}, which is {"beyond" if square == inf else "below"} 65504. The
        result is **{float(square)}**.

  - id: nan-threshold
    kind: number
    let:
      first: next(n for n in range(65504, 65600) if round_to(n, float16) == inf)
    ask: What is the smallest whole number that float16 stores as inf?
    answer: first
    mistakes:
      - value: "65504"
        reason: That is the largest float16, and it is stored exactly.
      - value: "65505"
        reason: 65505 is much nearer to 65504 than to 65536, so it rounds down.
      - value: "65536"
        reason: That is inf, but so is every number that rounds up to it.
      - value: first - 1
        reason: That is still a little nearer to 65504.
      - value: first + 1
        reason: >-
          Almost. What about the tie just before it? The mantissa of 65504 is all ones, so it is odd.
    hint: Find the point halfway between 65504 and 65536. Which way does that tie go?
    worked: >-
      Halfway between 65504 and 65536 is **{first}**. That is a tie. The mantissa of 65504 is odd,
      so the tie goes up, to inf.
    drawn:
      from:
        factor: range(33, 400)
      let:
        first: math.ceil(65520 / factor)
      proof: round_to(factor * (first - 1), float16) < round_to(factor * first, float16) == inf
      ask: What is the smallest whole number n for which {factor} × n is inf in float16?
      mistakes:
        - value: first - 1
          reason: >-
            That gives {factor * (first - 1)}. Everything below 65520 still rounds to a finite value.
        - value: first + 1
          reason: That is inf, but so is {factor} × {first} = {factor * first}.
      hint: The first number that rounds to inf is halfway between 65504 and 65536.
      worked: >-
        Everything from 65520 up rounds to inf, and 65520 / {factor} = {65520 / factor:.3f}. So n is
        **{first}**.

  - id: nan-exp-limit
    kind: number
    variants: [{name: float16}, {name: float32}]
    let:
      fmt: get_format(name)
      limit: math.log(fmt.max)
    ask: >-
      {name} ends just below 2^{fmt.emax + 1}, and e^x doubles each time x grows by 0.693. What is
      the largest whole x for which e^x is finite in {name}?
    answer: max(x for x in range(200) if round_to(math.exp(x), fmt) < inf)
    mistakes:
      - value: math.ceil(limit)
        reason: One too far. That gives {math.exp(math.ceil(limit)):.3g}, which overflows.
      - value: fmt.emax
        reason: That is the limit for 2^x. Since e is more than 2, e^x gets there sooner.
      - value: fmt.emax + 1
        reason: That is the number of doublings. Each takes only 0.693 of x.
      - value: math.floor((fmt.emax + 1) / 0.693)
        reason: You divided by 0.693. Each doubling takes 0.693, so multiply.
    hint: e^0 is 1. From there, it has room for just under {fmt.emax + 1} doublings.
    worked: >-
      {fmt.emax + 1} doublings take {fmt.emax + 1} × 0.693 ≈ {limit:.1f}. The last whole number
      before that is **{math.floor(limit)}**.
    slips:
      - value: math.exp(answer)
        note: That is e^x. Type only x.
    drawn:
      from:
        name: ("float16", "float32")
        divisor: range(2, 120)
      where: 0.15 < limit % 1 < 0.85
      let:
        limit: divisor * math.log(fmt.max)
      ask: >-
        The largest {name} is about e^{limit / divisor:.3f}. What is the largest whole x for which
        e^(x / {divisor}) fits in {name}?
      answer: math.floor(limit)
      mistakes:
        - value: math.ceil(limit)
          reason: One too far. That makes the power {math.ceil(limit) / divisor:.3f}, which overflows.
        - value: math.floor(limit / divisor)
          reason: That is the limit for e^x. Here x is divided by {divisor} first.
        - value: divisor * math.floor(limit / divisor)
          reason: x must be whole, but x / {divisor} need not be. Round down at the very end.
      slips: []
      hint: x / {divisor} may be as large as {limit / divisor:.3f}.
      worked: >-
        x may go up to {divisor} × {limit / divisor:.3f} ≈ {limit:.1f}. The last whole number before that
        is **{math.floor(limit)}**.

  - id: nan-log-zero
    kind: number
    variants: [{x: 18}, {x: 30}]
    let:
      loss: -np.log(np.exp(np.float16(-x)))
    ask: >-
      The probability p = e^-{x} has underflowed in float16. What does `-np.log(p)` give?
      You may answer with a number, `inf`, `-inf` or `nan`.
    answer: loss
    mistakes:
      - value: x
        reason: That is the true loss. But the logarithm sees only the stored p, which is 0.
      - value: -inf
        reason: That is the logarithm of 0. There is a minus sign in front of it.
      - value: nan
        reason: The logarithm of a negative number is NaN. At 0 it has a clear direction.
      - value: "0"
        reason: The logarithm is 0 at p = 1. What does it do as p shrinks towards 0?
    hint: ln 0.01 is about −4.6, and ln 0.0001 is about −9.2. Where is that heading?
    worked: >-
      p is stored as 0. The logarithm of 0 is −inf, so the loss is **{loss}**.

  - id: nan-makers
    kind: choice
    variants:
      - {maker: inf - inf, others: [inf + inf, 1 / 0, 0 / inf]}
      - {maker: 0 × inf, others: [inf × inf, -1 / 0, 5 / inf]}
      - {maker: inf / inf, others: [inf - 65504, inf / 0, 0 / 5]}
    let:
      ufuncs: '{"+": np.add, "-": np.subtract, "×": np.multiply, "/": np.divide}'
      value: "lambda text: ufuncs[text.split()[1]](*map(float, text.split()[::2]))"
    ask: >-
      In NumPy, which one gives NaN: `{others[0]}`, `{maker}`, `{others[1]}` or `{others[2]}`?
    choices:
      - text: "`{maker}`"
        right: np.isnan(value(maker))
      - text: "`{others[0]}`"
        right: np.isnan(value(others[0]))
        reason: Whichever huge number inf stands for, the result is huge. So it is {value(others[0])}.
      - text: "`{others[1]}`"
        right: np.isnan(value(others[1]))
        reason: >-
          As the divisor shrinks to 0, the result grows without end. So NumPy gives
          {value(others[1])}. (Plain Python raises an error.)
      - text: "`{others[2]}`"
        right: np.isnan(value(others[2]))
        reason: That has a clear answer, which is {value(others[2])}.
    hint: >-
      Put different huge numbers in place of each inf, and tiny ones in place of 0. Which result
      could come out as anything?
    worked: >-
      **`{maker}`** depends entirely on which numbers were lost, so it is NaN. The others give
      {value(others[0])}, {value(others[1])} and {value(others[2])}.

  - id: nan-pattern
    kind: bits
    variants: [{name: float16}, {name: bfloat16}]
    format: name
    let:
      fmt: get_format(name)
    ask: This is the largest {name}. Turn it into a NaN. One flip is enough.
    start: encode(fmt.max, fmt)
    answer: fmt.sign_mask - 1
    mistakes:
      - value: encode(inf, fmt)
        reason: That is inf. A NaN has the same exponent, with a mantissa that is not 0.
      - value: encode(-fmt.max, fmt)
        reason: That only changes the sign. It is the exponent that marks a special value.
    hint: inf and NaN share one exponent field, the highest there is.
    worked: >-
      Set the last exponent bit: `{explain_bits(fmt.sign_mask - 1, fmt).bit_string}`. An exponent
      of all ones is NaN with any mantissa but 0.

  - id: nan-dot
    kind: number
    variants: [{bad: .nan}, {bad: .inf}]
    let:
      result: np.sum(np.array([2, bad, 3]) * np.array([1, 0, 1]))
    ask: >-
      The inputs are [2, {bad}, 3] and the weights are [1, 0, 1]. What is their dot product?
      You may answer with a number, `inf` or `nan`.
    answer: result
    mistakes:
      - value: "5"
        reason: A weight of 0 does not switch the input off. What is 0 × {bad}?
      - value: inf
        reason: Look at the middle product first. What is 0 × {bad}?
    hint: Write it out as 2 × 1 + {bad} × 0 + 3 × 1.
    worked: >-
      {bad} × 0 is NaN, and 2 + NaN + 3 is **{result}**.
    drawn:
      from:
        bad: (inf, -inf)
        weight: (0, 3, -2)
        first: range(2, 10)
        last: range(4, 9)
      let:
        result: np.sum(np.array([first, bad, last]) * np.array([2, weight, 1]))
      ask: >-
        The inputs are {[first, bad, last]} and the weights are {[2, weight, 1]}. What is their dot
        product? You may answer with a number, `inf`, `-inf` or `nan`.
      mistakes:
        - value: 2 * first + last
          reason: The middle term does not drop out. What is {bad} × {weight}?
        - value: nan
          when: weight != 0
          reason: An infinity times a number that is not 0 has a clear answer.
        - value: bad if weight == 0 else -result
          reason: >-
            {"An infinity times 0 could be anything." if weight == 0 else "The usual rule for signs holds."}
            Look at {bad} × {weight} again.
      hint: Work out the middle product first.
      worked: >-
        {bad} × {weight} is {result}. Adding the finite terms leaves it **{result}**.

  - id: nan-hidden
    kind: choice
    variants: [{code: "np.where(x > 0, x, 0)"}, {code: "np.where(x < 0, 0, x)"}]
    let:
      result: 'eval(code, {"np": np, "x": nan})'
    ask: >-
      A ReLU layer keeps positive numbers and turns the rest into 0. One way to write it is
      `{code}`, which takes its second argument where the test is true, and its third elsewhere.
      What does it give when `x` is NaN?
    keep_order: true
    choices:
      - text: NaN
        right: np.isnan(result)
        reason: No arithmetic is done on `x` here. It is only compared, and the test is false.
      - text: "0"
        right: result == 0
        reason: The test is false, so `np.where` takes its third argument. Here that is `x`.
      - text: An error
        reason: A comparison with NaN is allowed. It is just false.
    hint: Is the test true or false for a NaN?
    worked: >-
      The test is false, so `np.where` takes its third argument, and gives **{result}**.

  - id: nan-culprit
    kind: choice
    let:
      a: np.float16([300, 1])
      b: np.float16([290, 2])
    proof: np.isfinite([a, b]).all() and np.isinf(a * b).any()
    ask: Where does `cosine` first go wrong?
    keep_order: true
    choices:
      - text: In storing `a` and `b`
        reason: 300, 290, 1 and 2 are all stored exactly.
      - text: In the product `a * b`
        right: true
      - text: In the square root
        reason: The root gets inf and gives inf. The damage was done before it.
      - text: In the division
        reason: That is where the NaN appears. But what was it asked to divide?
    hint: Follow the numbers from the top, and compare each result with 65504.
    worked: >-
      **In `a * b`.** 300 × 290 is {300 * 290}, which overflows. The division only turns that inf
      into NaN.

  - id: nan-epsilon
    kind: choice
    variants:
      - {epsilon: 1e-8, name: float16}
      - {epsilon: 1e-8, name: float32}
      - {epsilon: 1e-12, name: float16}
    let:
      x: np.zeros(3, name)
      result: (x / (x.sum() + epsilon))[0]
    ask: >-
      `x` is a {name} array of zeros. What is each entry of `x / (x.sum() + {epsilon})`?
    keep_order: true
    choices:
      - text: "0"
        right: result == 0
        reason: That is the plan. But the addition is done in {name}. How does it store {epsilon}?
      - text: "`inf`"
        right: result == inf
        reason: That needs a top that is not 0. Here the top is 0.
      - text: NaN
        right: np.isnan(result)
        reason: "{name} does not round {epsilon} to 0, so the divisor is not 0."
    hint: The smallest positive {name} is about {get_format(name).smallest_subnormal:.1g}.
    worked: >-
      {name} stores {epsilon} as {round_to(epsilon, name):.3g}. So each entry is
      0 / {round_to(epsilon, name):.3g}, which is **{result}**.
    drawn:
      from:
        name: ("float16", "float32")
        epsilon: >-
          [float(f"{d}e-{k}") for d in range(1, 10)
          for k in (range(5, 13) if name == "float16" else range(42, 51))]
      where: not 0.4 < epsilon / get_format(name).smallest_subnormal < 0.6

skip_test:
  - id: nan-skip-chain
    kind: number
    variants: [{x: 400}, {x: 1000}]
    let:
      result: np.float16(x) / np.sqrt(np.float16(x) * np.float16(x))
    ask: >-
      `x` is {x} in float16. What is `x / np.sqrt(x * x)`? You may answer with a number, `inf` or `nan`.
    answer: result
    worked: >-
      `x * x` overflows to inf, and its root is inf. {x} / inf is **{result}**, with no NaN to warn you.

  - id: nan-skip-exp
    kind: number
    ask: What is the largest whole x for which `np.exp(x)` is finite in float16?
    answer: math.floor(math.log(float16.max))
    worked: ln 65504 is {math.log(float16.max):.2f}, so the answer is **11**.

  - id: nan-skip-maker
    kind: choice
    ask: Which of these gives NaN in NumPy?
    choices:
      - text: "`0 * np.inf`"
        right: np.isnan(0 * inf)
      - text: "`np.log(0)`"
        right: np.isnan(np.log(0))
        reason: That is −inf.
      - text: "`np.exp(-np.inf)`"
        right: np.isnan(np.exp(-inf))
        reason: That is 0.
      - text: "`np.fmax(np.nan, 0)`"
        right: np.isnan(np.fmax(nan, 0))
        reason: "`fmax` skips a NaN, and gives 0."
    worked: "**`0 * np.inf`**. The others give −inf, 0 and 0."

  - id: nan-skip-epsilon
    kind: choice
    let:
      guards: "lambda epsilon: np.float16(0) / (np.float16(0) + epsilon) == 0"
    ask: Which epsilon keeps `0 / (0 + epsilon)` from being NaN in float16?
    keep_order: true
    choices:
      - text: "1e-12"
        right: guards(1e-12)
        reason: float16 stores that as 0.
      - text: "1e-8"
        right: guards(1e-8)
        reason: float16 stores that as 0.
      - text: "1e-5"
        right: guards(1e-5)
      - text: Any of them
        right: guards(1e-12) and guards(1e-8)
        reason: The epsilon is rounded to float16 too.
    worked: >-
      **1e-5.** Anything below about 3e-8 is 0 in float16.
