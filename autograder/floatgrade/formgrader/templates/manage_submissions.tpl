{%- extends "nbgrader/manage_submissions.tpl" -%}

{%- block messages -%}
<p>
  These buttons work on one student. To grade the whole class, as <code>floatgrade grade</code> does, go to the
  <a href="{{ base_url }}/formgrader/course?assignment={{ assignment_id | urlencode }}">Course page</a>.
</p>
{%- endblock -%}
