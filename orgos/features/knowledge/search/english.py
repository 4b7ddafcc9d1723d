"""The little English that search knows beyond the Porter stemmer. Other languages lose nothing by it."""

_SMALL_WORDS = """
a an the and or but if of to in on at by for with from about as into is are was were be been being am
do does did done doing has have had having will would can could should may might shall
what which who whom whose when where why how that this these those it its he she they them his her their him
i me my we our you your s t d ll re ve m not no there than then so such any some both
"""

_IRREGULAR = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
choose chose chosen, come came, deal dealt, draw drew drawn, drink drank drunk, drive drove driven,
eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown,
forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go went gone goes,
grow grew grown, hang hung, hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led,
learn learnt, leave left, lend lent, lose lost, make made, mean meant, meet met, pay paid, ride rode ridden,
run ran, say said, see saw seen, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung,
sit sat, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam,
take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood,
wake woke, wear wore worn, win won, write wrote written, child children, person people, man men, woman women
"""

_MONTHS = "january february march april may june july august september october november december"

SMALL_WORDS = frozenset(_SMALL_WORDS.split())
BASE_FORMS = {form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms}
MONTHS = _MONTHS.split()
