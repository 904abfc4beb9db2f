questions:
  - id: bits-survivors
    kind: choice
    let:
      weights: np.array([0.5, 0.1, 6, 0.3])
      same: weights[weights.astype(np.float16) == weights].tolist()
    ask: >-
      Make a guess. Which of the four float16 weights still equal the originals?
    keep_order: true
    choices:
      - text: All four
        right: len(same) == 4
        reason: >-
          They print alike, but `print` does not show every digit that is stored.
      - text: Only 6
        right: same == [6]
        reason: >-
          6 does survive. So do some fractions: those that you can build by halving.
      - text: 0.5 and 6
        right: same == [0.5, 6]
      - text: None
        right: same == []
        reason: >-
          Sixteen bits hold some numbers perfectly, small whole numbers among them.
    hint: >-
      A computer counts in twos. Which of these can you build from 4, 2, 1, ½, ¼ and so on?
    worked: >-
      **0.5 and 6.** One is a half and the other is 4 + 2. No finite sum of halves, quarters and
      eighths makes 0.1 or 0.3.

  - id: bits-significand
    kind: number
    variants: [{x: 40}, {x: 14}, {x: 0.3125}, {x: 100}]
    let:
      power: explain(x, float16).exponent
      significand: x / 2**power
    ask: >-
      Write {x} as a significand times a power of two. What is the significand?
    answer: significand
    tolerance: exact
    mistakes:
      - value: power
        reason: That is the power. The significand is the other part, from 1 up to 2.
      - value: significand * 2
        reason: That is not below 2 yet. Halve it once more.
      - value: significand / 2
        reason: That is below 1. A significand is at least 1, so double it once.
      - value: x / 10 ** math.floor(math.log10(x))
        when: 10 < x < 100
        reason: That is the significand in base ten. Here you divide by 2 each time.
    hint: >-
      Keep {"halving" if x > 1 else "doubling"} {x} until you have a number that is at least 1
      and below 2.
    worked: >-
      It takes {abs(power)} {"halvings" if x > 1 else "doublings"}, so
      {x} = **{significand}** × 2^{power}.
    slips:
      - value: x
        any_power_of_two: true
        note: Type only the significand, which is the part in front of the power of two.
    drawn:
      from:
        x: "[m * 2**p / 16 for m in range(17, 32) for p in (-3, -2, *range(2, 12))]"

  - id: bits-decode
    kind: number
    variants: [{x: 6}, {x: 20}, {x: -0.75}, {x: 0.4375}, {x: -56}]
    let: &decoding
      stored: explain(x, float16)
      sign: (-1) ** stored.sign
      field: stored.exponent_field
      power: stored.exponent
      fraction: stored.mantissa_field / 1024
    ask: >-
      Which number is the float16 pattern `{stored.bit_string}`?
    answer: stored.value
    tolerance: exact
    mistakes: &decoding-mistakes
      - value: sign * (1 + fraction) * 2**field
        reason: You used the exponent field as the power. Subtract the bias, 15, first.
      - value: sign * fraction * 2**power
        reason: You dropped the leading 1. It is not stored, but it still counts.
      - value: sign * fraction * 2**field
        reason: Two steps are missing. Subtract the bias, 15, and put the leading 1 back.
      - value: x / 2
        reason: That is half the value. Check the power; the bias is 15, not 16.
      - value: -x
        reason: The size is right. A sign bit of 0 means plus, and 1 means minus.
    hint: >-
      The exponent bits are worth 16, 8, 4, 2 and 1. The mantissa bits are worth ½, ¼, ⅛ and so on.
    worked: &decoding-worked >-
      The sign bit is {stored.sign}, so the number is {"negative" if x < 0 else "positive"}.
      The exponent field is {field}, so the power is {field} − 15 = {power}.
      The mantissa bits add up to {fraction}, so the significand is {1 + fraction}.

      {sign * (1 + fraction)} × 2^{power} = **{x}**.
    drawn: &short-patterns
      from:
        x: "[sign * m * 2**p / 16 for sign in (1, -1) for m in range(17, 32) for p in range(-2, 9)]"

  - id: bits-encode
    kind: bits
    format: float16
    variants: [{x: -2.5}, {x: 12}, {x: 0.625}, {x: -28}]
    let: &encoding
      stored: explain(x, float16)
      power: stored.exponent
      significand: abs(x) / 2**power
    ask: Set the bits of {x} in float16.
    answer: stored.bits
    mistakes: &encoding-mistakes
      - value: encode(-x, float16)
        reason: The size is right. The sign bit is 1 for minus and 0 for plus.
      - value: stored.bits - (15 << 10)
        when: power >= 0
        reason: You stored the power as it is. Add the bias, 15, to get the exponent field.
      - value: stored.bits - stored.mantissa_field + (1024 + stored.mantissa_field) // 2
        reason: You stored the leading 1. The mantissa holds only what follows the point.
      - value: encode(2 * x, float16)
        reason: The exponent field is one too high. The bias is 15.
      - value: encode(x / 2, float16)
        reason: The exponent field is one too low. It is the power plus 15.
    hint: >-
      {abs(x)} is {significand} × 2^{power}. The mantissa bits are worth ½, ¼, ⅛ and so on.
    worked: &encoding-worked >-
      {abs(x)} = {significand} × 2^{power}. The sign bit is {stored.sign}. The exponent field is
      {power} + 15 = {stored.exponent_field}. The mantissa holds {significand - 1}.

      Together: `{stored.bit_string}`.
    drawn: *short-patterns

  - id: bits-nearest-mantissa
    kind: number
    variants: [{x: 0.1}, {x: 0.3}, {x: 3.3}]
    let:
      stored: explain(x, float16)
      significand: x / 2**stored.exponent
      wanted: (significand - 1) * 1024
    ask: >-
      {x} is {significand:.4g} × 2^{stored.exponent}. Which whole number M brings 1 + M/1024 closest
      to {significand:.4g}?
    answer: stored.mantissa_field
    mistakes:
      - value: round(wanted, 1)
        reason: That would be perfect, but ten bits hold only a whole number. Take the nearest.
      - value: stored.mantissa_field + 1024
        reason: That includes the leading 1. M stands only for the {significand - 1:.3g}.
      - value: 2 * math.floor(wanted) + 1 - stored.mantissa_field
        reason: Close. The whole number on the other side of {wanted:.1f} is nearer.
    hint: M/1024 should be {significand - 1:.3g}, so multiply that by 1024.
    worked: >-
      {significand - 1:.3g} × 1024 = {wanted:.1f}, and the nearest whole number is
      **{stored.mantissa_field}**.
    slips:
      - value: answer / 1024
        note: That is M/1024. Type only the whole number M.
      - value: 1 + answer / 1024
        note: That is 1 + M/1024. Type only the whole number M.
    drawn:
      from:
        x: "[round(s / 100 * 2**p, 5) for s in range(103, 198) for p in (-2, -1, 1, 2, 3)]"

  - id: bits-exact
    kind: choice
    variants:
      - {fits: "0.375", short: "0.2", other: "1.1", long: 2049}
      - {fits: "2.75", short: "0.01", other: "0.9", long: 4097}
    let:
      is_exact: "lambda text: explain(text, float16).exact == Fraction(text)"
    ask: >-
      Which one of {short}, {fits}, {other} and {long} does float16 store exactly?
    choices:
      - text: "{fits}"
        right: is_exact(fits)
      - text: "{short}"
        right: is_exact(short)
        reason: >-
          It is short in decimal, but it is {Fraction(short)}, and {Fraction(short).denominator} is
          not a power of two.
      - text: "{other}"
        right: is_exact(other)
        reason: It is {Fraction(other)}, and {Fraction(other).denominator} is not a power of two.
      - text: "{long}"
        right: is_exact(long)
        reason: >-
          It is a whole number, but too long. In binary it is {long:b}, which needs
          {long.bit_length() - 1} bits after the leading 1. The mantissa has 10.
    hint: >-
      Write each as a fraction in lowest terms. You need a power of two below the line, and a top
      that is short enough for the mantissa.
    worked: >-
      **{fits}** is {Fraction(fits)}. The bottom is a power of two, and the top needs only a few
      bits. Both matter: {long} has too many bits, and is stored as {round_to(long, float16)}.
    drawn:
      from:
        eighths: range(3, 500, 2)
        fits: "[str(eighths / 8)]"
        short: "[str(eighths * 7 % 90 / 10)]"
        other: "[str(round(eighths * 3 % 499 / 8 + 0.01, 3))]"
        long: "[2051 + 2 * (eighths * 37 % 1000)]"
      where: not is_exact(short)
      ask: >-
        Which one of {", ".join(sorted([fits, short, other], key=float))} and {long} does float16 store
        exactly?

  - id: bits-closest
    kind: choice
    let:
      error: "lambda fmt: abs(explain('0.1', fmt).exact - Fraction(1, 10))"
    ask: >-
      float16 and bfloat16 both have 16 bits. Which gets closer to 0.1?
    keep_order: true
    choices:
      - text: float16
        right: error(float16) < error(bfloat16)
      - text: bfloat16
        right: error(float16) > error(bfloat16)
        reason: >-
          Its extra bits are in the exponent. The power −4 fits in both, so they do not help here.
      - text: They store the same value
        right: error(float16) == error(bfloat16)
        reason: They have the same number of bits, but they share them out differently.
    hint: Which field had to be rounded when we stored 0.1?
    worked: >-
      **float16.** Only the mantissa is rounded. float16 has 10 mantissa bits and counts in 1024ths.
      bfloat16 has 7 and counts in 128ths.

  - id: bits-memory
    kind: number
    variants:
      - {millions: 125, name: bfloat16}
      - {millions: 350, name: float32}
      - {millions: 60, name: float64}
    let:
      bits: get_format(name).bits
    ask: >-
      A model has {millions} million weights in {name}. How much memory do they take?
      One MB is a million bytes.
    answer: millions * bits // 8
    unit: MB
    mistakes:
      - value: millions * bits
        reason: That counts bits. A byte is 8 of them.
      - value: millions
        reason: That allows one byte for each weight. A {name} has {bits} bits.
      - value: millions * bits // 8 * 10**6
        reason: That is the number of bytes. Give it in millions.
    hint: How many bytes are {bits} bits?
    worked: >-
      Each weight takes {bits} / 8 = {bits // 8} bytes, so {millions} million take
      **{millions * bits // 8} MB**.
    drawn:
      from:
        millions: range(15, 900, 5)
        name: ("float16", "bfloat16", "float32", "float64")

skip_test:
  - id: bits-skip-decode
    kind: number
    variants: [{x: -10}, {x: 0.875}]
    let: *decoding
    ask: >-
      Which number is the float16 pattern `{stored.bit_string}`?
    answer: stored.value
    tolerance: exact
    mistakes: *decoding-mistakes
    worked: *decoding-worked

  - id: bits-skip-encode
    kind: bits
    format: float16
    variants: [{x: 7}, {x: -0.75}]
    let: *encoding
    ask: Set the bits of {x} in float16.
    answer: stored.bits
    mistakes: *encoding-mistakes
    worked: *encoding-worked

  - id: bits-skip-bias
    kind: number
    variants: [{k: 8}, {k: 11}]
    ask: What is the usual bias of a format with {k} exponent bits?
    answer: Format(k, 7).bias
    mistakes:
      - value: 2 ** (k - 1)
        reason: One too many. The bias is 2^(k − 1) − 1 for k bits.
      - value: 2**k - 1
        reason: That is the largest exponent field. The bias is about half of it.
    worked: 2^{k - 1} − 1 = **{Format(k, 7).bias}**.

  - id: bits-skip-tenth
    kind: choice
    ask: Which is the smallest format that stores 0.1 exactly?
    proof: all(explain("0.1", f).exact != Fraction(1, 10) for f in (float16, float32, float64))
    keep_order: true
    choices:
      - text: float16
        reason: It stores {explain("0.1", float16).decimal}, and only prints as 0.1.
      - text: float32
        reason: It stores {explain("0.1", float32).decimal}.
      - text: float64
        reason: It comes very close, but the binary digits of 0.1 never end.
      - text: None of them
        right: true
    worked: >-
      **None.** A float is a whole number over a power of two, and 1/10 cannot be written that way.
