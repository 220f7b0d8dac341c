"""The words that people use in tables, in the commoner languages. All are in lower case."""


def _set(text: str) -> frozenset[str]:
    return frozenset(word.strip() for word in text.split(","))


# These mean "no value" in any column, the label's included.
MISSING = _set(", na, n/a, n.a, nan, nat, null, <na>, \\n, ?")
# These mean "no value" too, except among labels, where `unknown` can be a class.
UNKNOWN = _set(
    "unknown, unk, not known, missing, not available, not applicable, not recorded, not given,"
    "not stated, not specified, not reported, not provided, not measured, unspecified, undefined,"
    "undisclosed, no data, no answer, prefer not to say, declined, tbd, tbc, n/k, n/d, n.d, k.a,"
    "(blank), (empty), (missing), unbekannt, keine angabe, inconnu, inconnue, desconocido,"
    "desconhecido, sconosciuto, onbekend, неизвестно, 未知, 不详, 不明"
)
# `none` is a real answer to a question about symptoms, but it is no id, sex or number.
NOTHING = _set("none, nil, x, xx, xxx")
ANONYMOUS = _set("anonymous, anon, anonym, unnamed, unidentified, unassigned, redacted, no id")

YES = _set("yes, y, true, t, 1, ja, j, wahr, oui, vrai, si, sí, sì, sim, verdadero, tak, да, 是")
NO = _set("no, n, false, f, 0, nein, nee, nej, falsch, non, faux, não, nao, falso, nie, нет, 否")

MALE = _set(
    "male, m, males, man, men, boy, masc, masculine, männlich, maennlich, mann, homme, h, masculin,"
    "hombre, varón, masculino, homem, maschio, maschile, uomo, mannelijk, mężczyzna, erkek,"
    "м, муж, мужской, мужчина, 男, 男性, 남, 남성, ♂"
)
FEMALE = _set(
    "female, f, females, woman, women, w, girl, fem, feminine, weiblich, frau, femme, féminin,"
    "feminin, mujer, femenino, feminino, mulher, femmina, femminile, donna, vrouw, vrouwelijk,"
    "kobieta, kvinna, kvinne, kadın, ж, жен, женский, женщина, 女, 女性, 여, 여성, ♀"  # noqa: RUF001
)
OTHER_SEXES = _set(
    "other, o, diverse, divers, d, x, nb, non-binary, nonbinary, non binary, intersex, trans,"
    "transgender, autre, otro, outro, altro"
)

# Labels that say on which side of a diagnosis they are.
WELL = NO - {"f"} | _set(
    "-, neg, negative, healthy, control, controls, control group, healthy control, hc, normal,"
    "absent, well, gesund, sain, sano"
)
ILL = YES - {"1", "t", "j"} | _set(
    "+, pos, positive, ill, sick, diseased, pathological, abnormal, present, case, patient"
)

# Words in the names of columns.
SEX_NAMES = _set(
    "sex, gender, geschlecht, sexe, sexo, sesso, género, genero, geslacht, płeć, kön, cinsiyet,"
    "пол, 性别, 性別, 성별"
)
AGE_NAMES = _set(
    "age, alter, âge, edad, età, idade, leeftijd, wiek, ålder, возраст, 年龄, 年齢, 나이"
)
# These may stand beside a word for sex or age without changing what the column is about.
FILLERS = _set(
    "patient, subject, speaker, participant, person, s, of, the, in, at, recording, visit, birth,"
    "biological, m, f, w, male, female, y, yr, yrs, year, years, jahre, jahren, ans, años,"
    "test, exam, session, baseline, enrolment, enrollment, admission, current"
)
GROUP_NAMES = _set(
    "site, centre, center, hospital, clinic, ward, unit, department, institution, lab, room,"
    "device, microphone, mic, recorder, stethoscope, phone, model, source, location, position,"
    "region, country, city, district, zip, postcode, batch, cohort, group, arm, operator, doctor,"
    "nurse, rater, ethnicity, race, language, type, category, id, code, siteid, klinik, zentrum,"
    "standort, station, gerät, centro, hôpital, sound, task, vowel"
)
MEASURE_NAMES = _set(
    "age, score, scale, index, total, count, n, num, per, rate, level, duration, length, stay,"
    "time, times, distance, size, hours, days, weeks, months, years, yrs, height, weight, bmi,"
    "temperature, temp, pressure, pulse, spo, saturation, fev, pain, vas, vhi, rsi, severity,"
    "cigarettes, children, visits, admissions, dose, gain, kg, cm, hz, db"
)
# Beside a group's name, as in `site_num`, these number the groups and measure nothing.
NUMBERING_NAMES = _set("n, num, index, level")

# Units of time as parts of a year, and other units that show a column to be a measurement.
YEARS_PER_UNIT = {
    unit: years
    for units, years in [
        ("y, yr, yrs, yo, y/o, y.o, year, years, year old, years old, a, j, jahr, jahre", 1),
        ("an, ans, año, años, ano, anos, anni, jaar, lat, år, лет, год, года, 岁, 歳, 세", 1),
        ("m, mo, mos, mth, mths, month, months, months old, monate, mois, meses, mesi", 1 / 12),
        ("w, wk, wks, week, weeks, wochen", 7 / 365.25),
        ("d, day, days, tage", 1 / 365.25),
    ]
    for unit in _set(units)
}
UNITS = _set(
    "kg, lb, cm, mm, ft, in, %, °c, °f, min, hour, hz, khz, db, ml, mg, day, week, month, year"
)
