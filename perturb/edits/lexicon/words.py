"""Words that tell what a claim does: hedge, advise, point back, or state what could go either way."""

import re

from perturb.facts.words import any_of, word_set

HEDGES = any_of("""
    may might could would sometimes perhaps possibly probably allegedly reportedly likely seem seems appear appears tend
    tends
""")
FREQUENCIES = any_of("usually often typically generally sometimes commonly frequently normally")
EXCEPTIONS = any_of("unless except whether depending depends regardless")
CONNECTIVES = any_of("""
    too indeed now as_well because since due_to but while whereas however although though yet so therefore thus hence
    instead still even only just another either already then again rather despite thanks_to simply actually both
    in_order_to in_addition similarly likewise anymore at_all necessarily always
""")
PARTIAL = any_of("""
    some many several few certain various other others numerous one_of what a_number a_variety anyone everyone all
    every each
""")
POSITIVE_ONLY = any_of("""
    some several somewhat quite fairly pretty slightly relatively different certain various a_few a_variety a_number
    numerous
""")
ADVICE = any_of("""
    should must need needs ought important essential crucial vital necessary recommended advisable best better good
    great helpful sure
""")
POINTERS = any_of(
    "this these those such it its they their them he she his her him we our us i my here there former latter above"
)
BUILDS_ON_IT = re.compile(
    r"\W*(?:This|These|That|Its|Their|Such|Therefore|Thus|So|Hence|As a result|For (?:example|instance)|However|But|Or"
    r"|In other words|In contrast|On the other hand|Instead|Once|Then|After|Specifically|Similarly)\b"
)
DEFINES = word_set(
    "be refer mean define describe stand know call name locate situate base consider represent consist range"
)
REPORTS = frozenset(
    {"say", "suggest", "show", "believe", "think", "state", "note", "mention", "find", "recommend", "vary"}
)
SUMS_UP = any_of("overall in_summary in_conclusion therefore thus so to_summarize in_short by_following")
PERSONAL = any_of("i me my mine we our ours us myself")
# What a rule, an offer or a finding may grant or deny, so that neither form stands out.
EITHER_WAY_VERBS = word_set("""
    accept affect allow apply approve cause charge contain contraindicate count cover deduct depend earn exclude expire
    guarantee incur increase interact need offer permit prohibit prorate qualify recognize recommend refund reimburse
    renew require support suspend tax transfer waive
    admit agree announce appeal arrest attend confirm convict cooperate decide disclose expect face hospitalize hurt
    identify indict injure intend involve plan release respond rule survive testify
""")
# Steps that some recipes and guides call for, and others warn against.
CHOOSES = word_set("add apply use wear")
EITHER_WAY_ADVICE = CHOOSES | word_set("""
    baste blanch blend brush chill coat cover crush dilute disconnect drain dry fertilize flip freeze grease knead line
    marinate mash mulch oil peel pierce preheat prick prune refrigerate restart rinse rub salt sand scrub season shake
    sift skim soak spray squeeze stir strain thaw tighten toast trim unplug wash water wet whisk wrap
""")
EITHER_WAY_ADJECTIVES = word_set("""
    acceptable accessible automatic available compatible contagious contraindicated curable deductible edible
    eligible entitled exempt flammable free hereditary legal liable mandatory necessary permanent poisonous
    refundable responsible reversible safe soluble subject suitable taxable toxic transferable valid washable
    waterproof
""")
# After 'no', these take 'a' or 'an' once the 'no' is gone, and these take nothing.
COUNTED_NOUNS = word_set("""
    account appointment cap charge commitment contract copay cost cure deadline deductible deposit difference discount
    fee guarantee licence license limit link maximum minimum need obligation penalty permit prescription receipt
    referral refund reservation risk signature subscription surcharge treatment vaccine visa waiting_period warranty
""")
MASS_NOUNS = word_set("""
    access alcohol approval authorization caffeine cholesterol coverage damage data equipment evidence experience fat
    gluten information installation insurance interest maintenance parking payment preparation registration
    seating setup software sugar support tax training wifi
""")
# Advice against these defeats itself when it is reversed: 'You can overcook the eggs'.
ILL_ADVISED = re.compile(
    r"\b(?:forget|worry|hesitate|panic|be|let|allow|over[a-z]{3,}|too|rush|force|skip|miss|ignore|neglect|waste|burn"
    r"|give up|try|attempt|fall|assume|expect|confuse|exceed|avoid|prevent|damage|harm|just)\b",
    re.IGNORECASE,
)
