"""Reads a bank back and marks with it, by the rules in Canvas's and Moodle's source.

Canvas: `gems/plugins/qti_exporter/lib/qti/` and `app/models/quizzes/quiz_question/`.
Moodle: `question/format/xml/format.php` and `question/type/numerical/question.php`.
"""

import re
import zipfile
from decimal import Decimal
from xml.etree import ElementTree


class CanvasQuestion:
    def __init__(self, item):
        self.item = item
        fields = {each[0].text: each[1].text for each in item.iterfind(".//{*}qtimetadatafield")}
        self.kind = fields["question_type"]
        self.text = item.findtext("{*}presentation/{*}material/{*}mattext")
        self.comments = {
            each.get("ident"): each.findtext(".//{*}mattext")
            for each in item.iterfind("{*}itemfeedback")
        }
        self.choices = {
            each.findtext(".//{*}mattext"): each.get("ident")
            for each in item.iterfind(".//{*}render_choice/{*}response_label")
        }

    def mark(self, entry):
        """Whether it is right, and the comments that the student sees."""
        conditions = self.item.findall(".//{*}respcondition")
        shown = [self.comments["general_fb"]]
        if self.kind == "multiple_choice_question":
            ident = self.choices[entry]
            met = [each for each in conditions if each.findtext(".//{*}varequal") == ident]
            right = any(each.findtext("{*}setvar") == "100" for each in met)
            links = [link for each in met for link in each.iterfind("{*}displayfeedback")]
            shown += [self.comments[link.get("linkrefid")] for link in links]
        elif self.kind == "numerical_question":
            # The importer gives full marks to every answer that it finds, whatever its score.
            typed = round(Decimal(entry), 4)
            bounds = [
                (Decimal(each.findtext("{*}varequal")), Decimal(each.findtext(".//{*}varlte")))
                for each in self.item.iterfind(".//{*}or")
            ]
            right = any(abs(typed - exact) <= upper - exact for exact, upper in bounds)
        else:
            assert self.kind == "short_answer_question"
            texts = [each.text.lower() for each in self.item.iterfind(".//{*}varequal")]
            right = entry.strip().lower() in texts
        if not right:
            shown.append(self.comments.get("general_incorrect_fb", ""))
        return right, " ".join(shown)


def read_canvas(path):
    """The quiz's title, and its groups of questions by name."""
    with zipfile.ZipFile(path) as package:
        manifest = ElementTree.fromstring(package.read("imsmanifest.xml"))
        file = manifest.find(".//{*}resource[@type='imsqti_xmlv1p2']/{*}file")
        quiz = ElementTree.fromstring(package.read(file.get("href"))).find("{*}assessment")
    idents = [item.get("ident") for item in quiz.iterfind(".//{*}item")]
    assert len(set(idents)) == len(idents)
    groups = quiz.findall("{*}section/{*}section")
    assert {group.findtext(".//{*}selection_number") for group in groups} == {"1"}
    return quiz.get("title"), {
        group.get("title"): [*map(CanvasQuestion, group.iterfind("{*}item"))] for group in groups
    }


class MoodleQuestion:
    def __init__(self, question):
        self.question, self.kind = question, question.get("type")
        self.text = question.findtext("questiontext/text")

    def mark(self, entry):
        """Whether it is right, and the feedback that the student sees."""
        worked = self.question.findtext("generalfeedback/text")
        for answer in self.question.iterfind("answer"):
            if self._matches(answer, entry):
                feedback = answer.findtext("feedback/text")
                return answer.get("fraction") == "100", f"{worked} {feedback}"
        return False, worked

    def _matches(self, answer, entry):
        text = answer.findtext("text")
        if self.kind == "numerical":
            assert re.fullmatch(r"-?\d+(\.\d+)?", text)
            margin = float(answer.findtext("tolerance")) + 1e-14 * max(1, abs(float(text)))
            return float(text) - margin <= float(entry) <= float(text) + margin
        if self.kind == "shortanswer":
            assert "*" not in text  # a wildcard
            return text.lower() == entry.lower()
        assert self.kind == "multichoice"
        return text == entry


def read_moodle(path):
    """The category above the others, and each category's questions by its last word."""
    groups = {}
    for question in ElementTree.parse(path).iterfind("question"):
        if question.get("type") == "category":
            names = re.split(r"(?<!/)/(?!/)", question.findtext("category/text"))
            context, top, title, name = (each.replace("//", "/").strip() for each in names)
            assert (context, top) == ("$course$", "top")
            group = groups.setdefault(name.split()[-1], [])
        else:
            group.append(MoodleQuestion(question))
    return title, groups
