{%- extends "base.tpl" -%}

{%- block head -%}
<meta name="viewport" content="width=device-width, initial-scale=1">
<script src="{{ base_url }}/formgrader/floatgrade/course.js" defer></script>
{%- endblock -%}

{%- block title -%}Course{%- endblock -%}

{%- block sidebar -%}
<li role="presentation"><a href="{{ base_url }}/formgrader/manage_assignments">Manage Assignments</a></li>
<li role="presentation"><a href="{{ base_url }}/formgrader/gradebook">Manual Grading</a></li>
<li role="presentation"><a href="{{ base_url }}/formgrader/manage_students">Manage Students</a></li>
{%- endblock -%}

{%- block body -%}
{%- autoescape true -%}
{%- set here = base_url ~ "/formgrader/course" -%}

{%- macro form(assignment="") -%}
<form class="form-inline" method="post" action="{{ here }}" enctype="multipart/form-data">
  <input type="hidden" name="_xsrf" value="{{ xsrf }}">
  {% if assignment %}<input type="hidden" name="assignment" value="{{ assignment }}">{% endif %}
  {{ caller() }}
</form>
{%- endmacro -%}

{%- macro button(name, label, next=false, enabled=true) -%}
<button class="btn btn-{{ 'primary' if next else 'default' }}" name="button" value="{{ name }}"
  {%- if not enabled or (run and run.running) %} disabled{% endif %}>{{ label }}</button>
{%- endmacro -%}

{%- macro which_assignment(any) -%}
<select class="form-control" name="assignment" aria-label="Assignment">
  <option value="">{{ any }}</option>
  {% for each in assignments %}<option value="{{ each.name }}">{{ each.name }}</option>{% endfor %}
</select>
{%- endmacro -%}

<main id="course">
{% for problem in problems %}<div class="alert alert-warning" role="alert">{{ problem }}</div>{% endfor %}

{% if run %}
{%- set state = "running" if run.running else "done" if run.succeeded else "failed" -%}
<section id="run" data-state="{{ state }}" data-progress="{{ here }}/progress" data-page="{{ here }}?assignment={{ chosen | urlencode }}"
  class="panel panel-{{ {'running': 'info', 'done': 'success', 'failed': 'danger'}[state] }}">
  <h2 class="panel-heading panel-title" role="status">{{ run.title }}: {{ state }}</h2>
  <div class="panel-body">
    <pre tabindex="0">{{ run.output() }}</pre>
    {% for name in run.files() %}
    <a class="btn btn-primary" href="{{ here }}/files/{{ name | urlencode }}"
      {%- if name == report %} target="_blank">Read the report{% else %} download>Download {{ name }}{% endif %}</a>
    {% endfor %}
  </div>
</section>
{% endif %}

{% if assignments is defined %}
<h2>Assignments</h2>
{% for each in assignments %}
{%- set name = each.name | urlencode -%}
<details class="assignment panel panel-default" name="assignment" data-assignment="{{ each.name }}"{% if each.name == chosen %} open{% endif %}>
  <summary class="panel-heading">
    <strong>{{ each.name }}</strong>
    <span>
      {%- if has_exchange %}{{ "Released" if each.released else "Not released" }}. {% endif %}
      {%- if each.due %}Due {{ each.due }}. {% endif %}
      {%- if each.handed_in %}{{ each.handed_in }} handed in. {% endif %}
      {%- if each.collected %}{{ each.collected }} collected.{% endif -%}
    </span>
  </summary>
  <dl class="panel-body">
    <dt>Due date</dt>
    <dd>{% call form(each.name) %}
      <input class="form-control when" name="when" required aria-label="Due date" placeholder="2027-03-01 23:59 Europe/Paris">
      {{ button("due", "Set due date") }}
      <p class="help-block">
        {% if each.due %}Write <code>none</code> to remove it.{% endif %}
        {% if late_policy %}The late policy is “{{ late_policy }}”.{% else %}No late policy is set.{% endif %}
        It is <code>c.FloatGrade.late_policy</code> in
        <a href="{{ base_url }}/lab/tree/{{ url_prefix | urlencode }}/nbgrader_config.py" target="_blank">nbgrader_config.py</a>.
      </p>
    {% endcall %}</dd>
    {% if each.due %}
    <dt>Extensions</dt>
    <dd>{% call form(each.name) %}
      <input class="form-control" name="student" list="students" required aria-label="Student" placeholder="Student's id" autocomplete="off">
      <input class="form-control when" name="until" required aria-label="Until" placeholder="Until 2027-03-04 12:00, or none">
      {{ button("extend", "Extend") }}
      {% for student, end in each.extensions | dictsort %}<p class="help-block">{{ student }} has until {{ end }}.</p>{% endfor %}
    {% endcall %}</dd>
    {% endif %}
    <dt>Work</dt>
    <dd>{% call form(each.name) %}
      {% if has_exchange and not each.released %}{{ button("release", "Release to students", next=not each.collected) }}{% endif %}
      {% if each.released or each.handed_in %}{{ button("collect", "Collect and grade", next=true) }}
      {% elif each.collected %}{{ button("grade", "Grade", next=true) }}
      {% elif not has_exchange %}<p class="form-control-static">No work has been imported yet.</p>{% endif %}
      {% if each.collected %}<a class="btn btn-default" href="{{ base_url }}/formgrader/manage_submissions/{{ name }}">See the scores</a>{% endif %}
    {% endcall %}</dd>
    {% if each.collected %}
    <dt>Written answers</dt>
    <dd>{% call form(each.name) %}
      <input class="form-control when" name="markers" aria-label="Markers" placeholder="How many markers, or their names">
      {{ button("mark", "Write marking pages") }}
      <a class="btn btn-default" href="{{ base_url }}/formgrader/gradebook/{{ name }}">Mark in Formgrader</a>
      <p class="help-block">A marker opens their page from disk, and saves a file of marks. Import those files below.</p>
    {% endcall %}</dd>
    {% if has_exchange %}
    <dt>Feedback</dt>
    <dd>{% call form(each.name) %}{{ button("feedback", "Release feedback") }}{% endcall %}</dd>
    {% endif %}
    {% endif %}
  </dl>
</details>
{% endfor %}
<datalist id="students">
  {% for student, name in students | dictsort %}<option value="{{ student }}">{{ name }}</option>{% endfor %}
</datalist>

<h2>The class</h2>
<div class="panel panel-default">
  <dl class="panel-body">
    <dt>Results</dt>
    <dd>{% call form() %}{{ button("report", "Write the report") }} {{ button("export", "Export grades") }}{% endcall %}</dd>
    <dt>Grades for your LMS</dt>
    <dd>{% call form() %}
      <input class="form-control" type="file" name="file" required aria-label="Gradebook or worksheet">
      {{ which_assignment("Every assignment") }}
      {{ button("fill", "Fill in") }}
      <p class="help-block">Choose the gradebook or grading worksheet that you exported from your LMS.</p>
      <details class="options">
        <summary>Options</summary>
        <label><code>--column</code> The assignment's title in the file <input class="form-control" name="column"></label>
        <label><code>--points</code> What its column is out of <input class="form-control" name="points" type="number" min="0" step="any"></label>
        <label><input type="checkbox" name="include-flagged"> <code>--include-flagged</code> Fill in flagged work too</label>
        <label><input type="checkbox" name="include-drafts"> <code>--include-drafts</code> Count Moodle's drafts too</label>
      </details>
    {% endcall %}</dd>
    <dt>Import</dt>
    <dd>{% call form() %}
      <input class="form-control" type="file" name="file" multiple required aria-label="Files to import">
      {{ which_assignment("Work out the assignment") }}
      {{ button("import", "Import") }}
      <p class="help-block">
        Choose a roster, a zip of submissions, or markers' files.
        {% if on_a_hub %}A new student also needs an account on the hub, which only its administrator can make.{% endif %}
      </p>
    {% endcall %}</dd>
    <dt>Remove a student</dt>
    <dd>{% call form() %}
      <select class="form-control" name="student" required aria-label="Student to remove">
        <option value="">Choose a student</option>
        {% for student, name in students | dictsort %}<option value="{{ student }}">{{ student }} {{ name }}</option>{% endfor %}
      </select>
      <label class="checkbox-inline"><input type="checkbox" required> Delete their grades</label>
      {{ button("remove", "Remove") }}
      <p class="help-block">The work that they handed in stays in the course's folder.</p>
    {% endcall %}</dd>
  </dl>
</div>
{% endif %}
</main>
{%- endautoescape -%}
{%- endblock -%}
