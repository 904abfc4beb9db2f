<?xml version="1.0" encoding="UTF-8"?>
{% from "online.html" import prompt, known_mistakes %}
{% set types = {"choice": "multiple_choice_question", "number": "numerical_question", "text": "short_answer_question"} %}
{% macro field(label, entry) -%}
<qtimetadatafield><fieldlabel>{{ label }}</fieldlabel><fieldentry>{{ entry }}</fieldentry></qtimetadatafield>
{%- endmacro %}
{% macro material(html) -%}
<material><mattext texttype="text/html">{{ html | forceescape }}</mattext></material>
{%- endmacro %}
{% macro equal(text) -%}
<varequal respident="response1">{{ text }}</varequal>
{%- endmacro %}
{% macro show(feedback) -%}
<displayfeedback feedbacktype="Response" linkrefid="{{ feedback }}"/>
{%- endmacro %}
{% macro full_marks() -%}
<respcondition continue="No">
  <conditionvar>{{ caller() }}</conditionvar>
  <setvar action="Set" varname="SCORE">100</setvar>
</respcondition>
{%- endmacro %}
{% macro feedback(ident, html) -%}
<itemfeedback ident="{{ ident }}"><flow_mat>{{ material(html) }}</flow_mat></itemfeedback>
{%- endmacro %}
<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
<assessment ident="{{ name }}" title="{{ title }}">
<qtimetadata>{{ field("cc_maxattempts", 1) }}</qtimetadata>
<section ident="root_section">
{% for group in bank %}
{% set group_name = name ~ "_" ~ loop.index %}
<section ident="{{ group_name }}" title="{{ group[0].question.id }}">
<selection_ordering><selection>
  <selection_number>1</selection_number>
  <selection_extension><points_per_item>1</points_per_item></selection_extension>
</selection></selection_ordering>
{% for item in group %}
{# Canvas counts every answer of a typed question as right, so its mistakes go in one comment. #}
{% set lists_mistakes = item.kind != "choice" and item.mistakes %}
<item ident="{{ group_name }}_{{ loop.index }}" title="{{ item.question.id }} {{ loop.index }}">
  <itemmetadata><qtimetadata>
    {{ field("question_type", types[item.kind]) }}
    {{ field("points_possible", 1) }}
  </qtimetadata></itemmetadata>
  <presentation>
    {{ material(prompt(item)) }}
    {% if item.kind == "choice" %}
    <response_lid ident="response1" rcardinality="Single"><render_choice>
      {% for answer in item.answers %}
      <response_label ident="{{ 1000 + loop.index }}">{{ material(answer.text) }}</response_label>
      {% endfor %}
    </render_choice></response_lid>
    {% else %}
    <response_str ident="response1" rcardinality="Single">
      <render_fib fibtype="{{ 'Decimal' if item.kind == 'number' else 'String' }}"><response_label ident="answer1"/></render_fib>
    </response_str>
    {% endif %}
  </presentation>
  <resprocessing>
    <outcomes><decvar maxvalue="100" minvalue="0" varname="SCORE" vartype="Decimal"/></outcomes>
    <respcondition continue="Yes"><conditionvar><other/></conditionvar>{{ show("general_fb") }}</respcondition>
    {% if item.kind == "choice" %}
      {% for answer in item.answers %}
        {% if not answer.is_right %}
    <respcondition continue="Yes"><conditionvar>{{ equal(1000 + loop.index) }}</conditionvar>{{ show((1000 + loop.index) ~ "_fb") }}</respcondition>
        {% endif %}
      {% endfor %}
    {% call full_marks() %}{{ equal(1001 + item.answers.index(item.right)) }}{% endcall +%}
    {% elif item.kind == "number" %}
      {% for form in item.right.forms %}
    {% call full_marks() %}<or>{{ equal(form.text) }}<and><vargte respident="response1">{{ form.ends[0] | plain }}</vargte><varlte respident="response1">{{ form.ends[1] | plain }}</varlte></and></or>{% endcall +%}
      {% endfor %}
    {% else %}
    {% call full_marks() %}{% for form in item.right.forms %}{{ equal(form.text) }}{% endfor %}{% endcall +%}
    {% endif %}
    {% if lists_mistakes %}
    <respcondition continue="Yes"><conditionvar><other/></conditionvar>{{ show("general_incorrect_fb") }}</respcondition>
    {% endif %}
  </resprocessing>
  {{ feedback("general_fb", item.worked) }}
  {% if lists_mistakes %}
  {{ feedback("general_incorrect_fb", known_mistakes(item)) }}
  {% elif item.kind == "choice" %}
    {% for answer in item.answers %}
      {% if not answer.is_right %}
  {{ feedback((1000 + loop.index) ~ "_fb", answer.reason) }}
      {% endif %}
    {% endfor %}
  {% endif %}
</item>
{% endfor %}
</section>
{% endfor %}
</section>
</assessment>
</questestinterop>
