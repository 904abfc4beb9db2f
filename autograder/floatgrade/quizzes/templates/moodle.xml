<?xml version="1.0" encoding="UTF-8"?>
{% from "online.html" import prompt %}
{% set types = {"choice": "multichoice", "number": "numerical", "text": "shortanswer"} %}
{% macro html(tag, content) -%}
<{{ tag }} format="html"><text>{{ content | forceescape }}</text></{{ tag }}>
{%- endmacro %}
<quiz>
{% for group in bank %}
{% set question = group[0].question %}
<question type="category">
  {# Moodle splits the path at each single slash, and trims the names. #}
  <category><text>$course$/top/ {{ title | replace("/", "//") }} /{{ "%02d" % loop.index }} {{ question.id }}</text></category>
</question>
{% for item in group %}
<question type="{{ types[item.kind] }}">
  <name><text>{{ question.id }} {{ "%02d" % loop.index }}</text></name>
  {{ html("questiontext", prompt(item)) }}
  {{ html("generalfeedback", item.worked) }}
  <defaultgrade>1</defaultgrade>
  {% if item.kind == "choice" %}
  <single>true</single>
  <shuffleanswers>false</shuffleanswers>
  <answernumbering>abc</answernumbering>
  {% elif item.kind == "text" %}
  <usecase>0</usecase>
  {% endif %}
  {# Moodle takes the first answer that matches, and a typed question's right one comes first. #}
  {% for answer in item.answers if not (item.kind == "number" and answer.is_word) %}
  {% for form in answer.forms %}
  <answer fraction="{{ 100 if answer.is_right else 0 }}" format="{{ 'html' if item.kind == 'choice' else 'plain_text' }}">
    <text>{{ form.text }}</text>
    {{ html("feedback", answer.reason) }}
    {% if item.kind == "number" %}
    <tolerance>{{ form.margin | plain }}</tolerance>
    {% endif %}
  </answer>
  {% endfor %}
  {% endfor %}
  {{ html("hint", item.hint) }}
</question>
{% endfor %}
{% endfor %}
</quiz>
