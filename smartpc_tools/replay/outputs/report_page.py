"""The report's Jinja template."""

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>SMART-PC replay of {{ facts.bag }}</title>
<style>
  body { font: 15px/1.45 system-ui, sans-serif; color: #20242b; max-width: 1160px; margin: 2em auto; padding: 0 1em }
  h1 { font-size: 1.5em; margin-bottom: .2em }
  h2 { font-size: 1.15em; margin: 1.6em 0 .4em }
  p, figcaption { overflow-wrap: anywhere }
  small, .note { color: #5c6470; font-weight: normal }
  .warning { background: #fff4dc; border-left: 4px solid #e8a317; padding: .4em .8em; margin: .4em 0 }
  .row { display: flex; flex-wrap: wrap; gap: 1em 2em; align-items: flex-start }
  .row > section { flex: 1 1 420px; max-width: 660px }
  .scroll { overflow: auto }
  img { width: 100% }
  table { border-collapse: collapse; font-variant-numeric: tabular-nums }
  td, th { padding: .15em .7em; text-align: right; border-bottom: 1px solid #e3e6ea }
  tr > :first-child { text-align: left }
  .matrix { font-size: {{ 12 if confusion and confusion.guesses | length > 16 else 15 }}px }
  .matrix td { padding: 0 2px; min-width: 1.6em; height: 1.7em; text-align: center; border: 1px solid #eef0f3 }
  .matrix th { font-weight: normal; border: 0; padding: 0 .4em 0 0; white-space: nowrap }
  .matrix thead th { padding: 0 0 .4em; vertical-align: bottom; text-align: center }
  .matrix thead span { writing-mode: vertical-rl; rotate: 180deg }
  .gallery { display: grid; grid-template-columns: repeat(auto-fill, minmax(270px, 1fr)); gap: .8em }
  figure { margin: 0; padding: .4em; border: 1px solid #e3e6ea; border-radius: 6px }
</style>
<h1>SMART-PC replay</h1>
<p>{% for name, value in facts.items() %}<span class="note">{{ name }}</span> {{ value }} &ensp; {% endfor %}
<br>{{ headline }}</p>
{% for note in notes %}<p class="note">{{ note }}</p>{% endfor %}
{% for warning in warnings %}<p class="warning">{{ warning }}</p>{% endfor %}

{% macro show(table) %}
<table>
  <thead><tr>{% for cell in table[0] %}<th>{{ cell }}</th>{% endfor %}</tr></thead>
  {% for row in table[1:] %}<tr>{% for cell in row %}<td>{{ cell }}</td>{% endfor %}</tr>{% endfor %}
</table>
{% endmacro %}
{% if map %}
<h2>The map <small>from above, in {{ map.frame_id }}</small></h2>
<img src="{{ map.picture }}" alt="The map from above">
<div class="gallery">
  {% for found in map.objects %}
  <figure>{% if found.picture %}<img src="{{ found.picture }}" alt="The fused points and the skeleton">{% endif %}
  <figcaption><b>{{ found.label }}</b> {{ '%.2f' % found.score }}
    <br><small>id {{ found.id }}, at {{ found.center | map('round', 2) | join(', ') }}
    <br>{{ found.size | map('round', 2) | join(' x ') }} m</small>
  </figcaption></figure>
  {% endfor %}
</div>
{% endif %}

<h2>Summary</h2>
<div class="scroll">
{{ show(overview) }}
</div>
{% if confusion %}
<p class="note">Accuracy, F1 and the confusion matrix are of the best guess in each frame.
A labelled object that was not found counts as wrong.
Published labels are smoothed over time, and unknown when unsure.</p>
{% endif %}

<div class="row">
{% for title, picture in charts.items() %}
  <section><h2>{{ title }}</h2><img src="{{ picture }}" alt="{{ title }}"></section>
{% endfor %}
</div>

{% for table in by_class %}
<h2>By class</h2>
<div class="row">
  {% for rows in table[1:] | batch(20) %}<div class="scroll">{{ show([table[0]] + rows) }}</div>{% endfor %}
</div>
{% endfor %}

{% if confusion %}
<h2>Confusion matrix <small>{{ mode }}; a row is a true class, a column a guess</small></h2>
<div class="scroll"><table class="matrix">
  <thead><tr><th></th>{% for guess in confusion.guesses %}<th><span>{{ guess }}</span></th>{% endfor %}</tr></thead>
  {% for truth, cells in confusion.rows.items() %}
  <tr><th>{{ truth }}</th>
    {% for count, share in cells %}
    {% set guess = confusion.guesses[loop.index0] %}
    {% set tint = "44, 160, 44" if guess == truth else "214, 39, 40" %}
    {% if count %}
    <td title="{{ truth }} as {{ guess }}" style="background: rgba({{ tint }}, {{ '%.2f' % (0.12 + 0.5 * share) }})">
    {{- count }}</td>
    {% else %}<td></td>{% endif %}
    {% endfor %}
  </tr>
  {% endfor %}
</table></div>
{% endif %}

{% if worst_frames %}
<h2>Worst frames <small>{{ mode }}; from above: green is right, red is wrong or false, orange is missed</small></h2>
<div class="row">
  {% for frame in worst_frames %}
  <section><img src="{{ frame.picture }}" alt="A frame from above">
  <small>stamp {{ frame.stamp }}; errors: {{ frame.errors }}</small></section>
  {% endfor %}
</div>
{% endif %}

{% for title, tiles in galleries.items() if tiles %}
<h2>{{ title }} <small>{{ mode }}; the scan and its skeleton, once for each track</small></h2>
<div class="gallery">
  {% for tile in tiles %}
  {% set found = tile.example.detection %}
  <figure><img src="{{ tile.picture }}" alt="The object's points and skeleton"><figcaption>
    <b>{{ tile.example.guess }}</b> {{ '%.2f' % found.prediction.score }}
    {% if tile.example.truth %}&ensp;truly {{ tile.example.truth }}{% endif %}
    <br><small>{% if found.id >= 0 %}track {{ found.id }}, {% endif %}{{ found.points | length }} points
    <br>stamp {{ tile.stamp }}</small>
  </figcaption></figure>
  {% endfor %}
</div>
{% endfor %}
</html>
"""
