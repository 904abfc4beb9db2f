{%- extends "nbgrader/base.tpl" -%}

{#- Each of Formgrader's pages fills the sidebar itself, so navigation.js adds these to it. -#}
{%- block script -%}
<template id="first-in-sidebar">
  <li role="presentation"{% if on_course_page %} class="active"{% endif %}><a href="{{ base_url }}/formgrader/course">Course</a></li>
</template>
<template id="last-in-sidebar">
  <li role="presentation" class="leaves-formgrader"><a href="{{ base_url }}/lab" target="_blank">JupyterLab</a></li>
  {%- if on_a_hub %}
  <li role="presentation"><a href="{{ base_url }}/logout">Log Out</a></li>
  {%- endif %}
</template>
<link rel="stylesheet" href="{{ base_url }}/formgrader/floatgrade/formgrader.css">
<script src="{{ base_url }}/formgrader/floatgrade/links.js" data-server="{{ base_url }}"></script>
<script src="{{ base_url }}/formgrader/floatgrade/navigation.js"></script>
<script src="{{ base_url }}/formgrader/floatgrade/grades.js"></script>
{%- endblock -%}
