"""What the columns of a roster or gradebook are called, in the languages that are known here."""

from floatgrade.course.people import squash


def words(text: str) -> frozenset[str]:
    return frozenset(map(squash, text.split(",")))


LONGEST_HEADING = 500  # characters
_HEADINGS = {
    "given": "id, ids, identifier, identifiant, identificador",
    "login": """SIS login ID, login, login ID, login name, username, usernames, user, user ID,
        account, NetID, uid, Anmeldename, Benutzername, nom d'utilisateur, nombre de usuario,
        usuario, nome de utilizador, identificação de usuário, nome utente, gebruikersnaam""",
    "number": """SIS user ID, SIS ID, ID number, student ID, student IDs, student number,
        student no, number, SID, OrgDefinedId, ID-Nummer, Matrikelnummer, Matrikelnr,
        numéro d'identification, numéro étudiant, número de ID, número de identificação,
        número de identificación, codice identificativo, matricola, matrícula, studentnummer""",
    "canvas": "Canvas ID, Canvas user ID, lms_user_id",
    "email": """email, emails, email address, email addresses, mail, student email, E-Mail-Adresse,
        adresse de courriel, courriel, adresse email, dirección de correo, dirección email, correo,
        correo electrónico, endereço de email, indirizzo email, e-mailadres, e-postadress""",
    "first": "first name, first, given name, forename, Vorname, prénom, voornaam, förnamn, imię",
    "last": """last name, last, surname, family name, Nachname, nom de famille, apellido,
        apellidos, sobrenome, apelido, cognome, achternaam, efternamn, nazwisko""",
    "name": """name, names, student, students, student name, full name, sortable name,
        vollständiger Name, nom, nom complet, nombre, nombre completo, nome, nome completo, naam,
        volledige naam""",
    "grade": "grade, Bewertung, note, calificación, nota, valutazione, cijfer, beoordeling",
    "maximum": """maximum grade, max grade, Bestwertung, maximale Bewertung, note maximale,
        calificación máxima, nota máxima, voto massimo, maximum cijfer""",
    "status": "status, statut, estado, stato",
    "group": "group, groups, group name, team, Gruppe, groupe, grupo, gruppo, groep",
    "other": "section, role, institution, department, roster, class list",
}
_ROLES = {heading: role for role, text in _HEADINGS.items() for heading in words(text)}

PARTICIPANT = words("""participant, participante, partecipante, Teilnehmer, Teilnehmer/in,
    deelnemer, deltagare, deltaker, deltager, uczestnik, osallistuja, участник""")
LATE = words("late, spät, verspätet, retard, tarde, retraso, atraso, atrasado, ritardo, laat")
# How the status of work that has not been handed in begins.
DRAFT = words("""draft, reopened, Entwurf, brouillon, borrador, reabierto, rascunho, bozza,
    kladwerk, utkast, kladde, luonnos, piszkozat, черновик, مسودة, 草稿, 下書き""")
SUMMARY = words("total, totals, sum, average, mean, median")
NO = words("no, nein, non, não, nee, nej, nei, nie, ei, нет")
ASSIGNMENT = words("assignment, Aufgabe, devoir, tarea, tarefa, trabalho, compito, opdracht")
OTHER_ACTIVITY = words("""quiz, test, forum, lesson, workshop, glossary, database, H5P, Lektion,
    leçon, atelier, cuestionario, examen, foro, lección, taller, questionário, teste, lezione""")


def role_of(heading: str) -> str:
    """Empty for a heading that is not known."""
    return _ROLES.get(squash(heading), "") if len(heading) < 40 else ""
