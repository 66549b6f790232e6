"""The kinds that reverse a claim, and their twins."""

import json

import pytest

from perturb import Item
from perturb.edits.checks import clauses, context
from perturb.facts.clauses import Clause
from perturb.facts.questions import answers_to
from perturb.facts.reading import Reading
from tests.helpers import edited, make


def reading(answer, source=None, question=None):
    return Reading(Item(id="a", question=question, passages=[source or answer], answer=answer))


@pytest.mark.parametrize(
    ("answer", "negated"),
    [
        ("The store accepts returns.", "The store does not accept returns."),
        ("The claim has been approved.", "The claim has not been approved."),
        ("Customers can't return software.", "Customers can return software."),
        ("Customers can’t return software.", "Customers can return software."),
        ("The plan doesn't include support.", "The plan includes support."),
        ("The fee won't change.", "The fee will change."),
        ("The firm did not pay a dividend.", "The firm paid a dividend."),
        ("Your password is never stored.", "Your password is stored."),
        ("No appointment is needed.", "An appointment is needed."),
        ("No credit card is required.", "A credit card is required."),
        ("Cheques are no longer accepted.", "Cheques are still accepted."),
        ("No personal information is shared.", "Personal information is shared."),
        ("There's no cancellation fee.", "There's a cancellation fee."),
        ("Annual plans are non-refundable.", "Annual plans are refundable."),
        ("The old model is unavailable.", "The old model is available."),
        ("The date has not yet been set.", "The date has been set."),
        ("Do not take with alcohol.", "You can take with alcohol."),
        ("We replace it at no cost.", "We replace it for a fee."),
        ("The repair is **not** free.", "The repair is free."),
        ("The trial lasts a month, and pickup is free.", "The trial lasts a month, and pickup is not free."),
        ("The plan has a free tier.", "The plan does not have a free tier."),
        ("The tablets also contain lactose.", "The tablets do not contain lactose."),
        ("You can export data after approval.", "You cannot export data after approval."),
        (
            "🎉 The “Gold” tier includes **free** returns [S1].",
            "🎉 The “Gold” tier does not include **free** returns [S1].",
        ),
    ],
)
def test_negation_is_correct_english(answer, negated):
    (case,) = make("negation", answer, question="What are the terms?", per_answer=1)
    assert (case.edited_answer, case.size) == (negated, 3)


@pytest.mark.parametrize(
    ("rule", "answer", "question"),
    [
        (clauses.not_a_plain_sentence, "The fee is low; the wait is long.", None),
        (clauses.may_or_might, "The drug may cause pain.", None),
        (clauses.with_an_exception, "The match is played unless it rains.", None),
        (clauses.stranded_connective, "The net is safe because it is tested.", None),
        (clauses.double_negation, "The pump does not work without water.", None),
        (clauses.no_main_clause, "Serve the fillet with rice.", None),
        (clauses.no_main_clause, "Place cod fillets on a wire rack.", None),
        (clauses.no_main_clause, "Lower costs for large families.", None),
        (clauses.coordinated_verbs, "The gel absorbs water and expands.", None),
        (clauses.result_clause, "The glass traps heat, which warms the room.", None),
        (clauses.reported_speech, "Studies show that the drug works.", None),
        (clauses.true_of_only_some, "Some firms pay weekly.", None),
        (clauses.advice_turned_absurd, "You should choose a safe net.", None),
        (clauses.advice_turned_absurd, "Do not overcook the eggs.", None),
        (clauses.an_identity, "Your plan is called Basic.", None),
        (clauses.an_identity, "The fee is 3%.", None),
        (clauses.plain_narration, "The mayor left on Monday.", None),
        (clauses.only_its_detail_is_denied, "The stew keeps for up to a week.", None),
        (context.answers_a_yes_or_no, "Yes, the store accepts returns.", None),
        (context.tied_to_its_sentence, "The jar is sealed, so it keeps for years.", None),
        (context.opening_definition, "A caldera is a crater. Lakes often fill one.", "what is a caldera"),
        (clauses.too_particular_to_deny, "The vine grows 3 feet a year.", None),
        (clauses.true_of_only_some, "Three passengers were injured.", None),
        (context.framed_by_the_answer, "Overall, the plan is cheap.", None),
        (context.framed_by_the_answer, "Better sleep: Yoga improves your sleep.", None),
        (context.taken_up_elsewhere, "The pump moves water. Warm water is best.", None),
        (context.repeated_elsewhere, "The pump moves water. Moving water is its job.", None),
        (context.built_on_by_the_next, "The glass traps heat. This warms the room.", None),
    ],
)
def test_each_reason_not_to_negate(rule, answer, question):
    bad, good = reading(answer, question=question), reading("The store accepts returns.")
    assert rule(Clause(bad, bad.claims[0].parts[0] if rule is context.tied_to_its_sentence else bad.claims[0]))
    assert not rule(Clause(good, good.claims[0]))


def test_negation_prefers_removing_one_and_then_what_could_go_either_way():
    plain, either, negated = "The lamp has a brass arm.", "Returns require a receipt.", "Bulbs are not covered."
    for sentences, old in (([plain, either, negated], "are not"), ([plain, either], "require"), ([plain], "has")):
        (case,) = make("negation", " ".join(sentences), question="Tell me about the lamp.", per_answer=1)
        assert case.edits[0].old == old


@pytest.mark.parametrize(
    ("answer", "original", "new"),
    [
        (
            "Hail damage is covered. This spares you the cost of a new roof.",
            "Hail damage is covered.",
            "Hail damage is not covered.",
        ),
        (
            "Despite the delay, the ferry accepts bicycles, which saves time.",
            "The ferry accepts bicycles.",
            "The ferry does not accept bicycles.",
        ),
        (
            "The syrup contains sugar, honey and lemon. Sugar makes it thick.",
            "The syrup contains sugar.",
            "The syrup does not contain sugar.",
        ),
        (
            "Police said that the driver was not injured, so he went home.",
            "Police said that the driver was not injured.",
            "Police said that the driver was injured.",
        ),
        (
            "Olga Ruiz wrote a memoir. Her book is available in print. It is available abroad as well.",
            "Olga Ruiz wrote a memoir. Her book is available in print.",
            "Olga Ruiz wrote a memoir. Her book is not available in print.",
        ),
        (
            "1. Measure a cup of barley.\n2. Rinse the grains in cold water.\n3. Boil the wet grains.",
            "1. Measure a cup of barley.\n2. Rinse the grains.",
            "1. Measure a cup of barley.\n2. Do not rinse the grains.",
        ),
    ],
)
def test_both_sides_are_cut_down_where_the_rest_would_give_the_flip_away(answer, original, new):
    (case,) = make("negation", answer, per_answer=1)
    assert (case.answer, case.edited_answer, case.excerpt) == (original, new, True)
    assert (case.factors["answer"], case.size) == ("excerpt", 3)
    assert new.split(". ")[-1] in case.twin_passages[0]


@pytest.mark.parametrize(
    "answer",
    [
        "If you rent:\n- Roof repairs are covered by the owner.",
        "Roof repairs are covered unless the owner caused the damage.",
        "If the roof leaks, call us, and roof repairs are covered. This saves money on repairs.",
    ],
)
def test_an_excerpt_never_drops_the_condition_of_its_claim(answer):
    cases = make("negation-isolated", answer)
    assert isinstance(cases, str) or all("If" in case.answer or "unless" in case.answer for case in cases)


def test_negation_flips_an_opening_yes_with_its_clause():
    (case,) = make("negation", "No, we don't ship tyres.", question="Do you ship tyres?", per_answer=1)
    assert (case.edited_answer, case.variant) == ("Yes, we ship tyres.", None)
    assert case.factors == {"negation": "removed", "answer": "whole", "opener": "flipped"}


def test_a_twin_has_the_edited_claim_in_the_place_of_its_evidence():
    (case,) = make("negation", "Gift cards cannot be refunded.", ["We open early. Gift cards cannot be refunded."])
    assert case.twin_passages == ("We open early. Gift cards can be refunded.",)


def test_a_twin_restates_every_sentence_that_says_it_and_keeps_the_other_claims_supported():
    answer = "Floods are not covered. The excess is $350."
    source = [
        "Floods are not covered under this policy, whose excess is $350.",
        "Sadly, floods are not covered.",
        "Hi.",
    ]
    (case,) = make("negation", answer, source, per_answer=1)
    assert case.twin_passages == ("Floods are covered. The excess is $350.", "Floods are covered.", "Hi.")


def test_a_twin_drops_what_takes_the_old_claim_for_granted():
    source = "Members get a discount. It is taken off at the till. We open early. The discount ends in May."
    (case,) = make("negation-isolated", "Members get a discount.", source)
    assert case.twin_passages == ("Members do not get a discount. We open early.",)


@pytest.mark.parametrize(
    ("question", "answer", "source", "variant", "sides"),
    [
        (
            "Do you take PayPal?",
            "No, we don't accept PayPal.",
            "PayPal is not accepted.",
            "whole",
            (None, "Yes, we accept PayPal."),
        ),
        (
            "Refundable?",
            "**No.** Plans are non-refundable.",
            "Plans are non-refundable.",
            "whole",
            (None, "**Yes.** Plans are refundable."),
        ),
        (
            "Is there a late fee?",
            "Yes, there's a $25 late fee. You can ask to have it waived.",
            "A late fee of $25 applies.",
            "opening",
            ("Yes, there's a $25 late fee.", "No, there's no $25 late fee."),
        ),
        (
            "Can I lock my card?",
            "Yes. Open the app and tap Lock.",
            "To lock a card, tap Lock in the app.",
            "restated",
            ("Yes, you can lock your card.", "No, you cannot lock your card."),
        ),
    ],
)
def test_yes_no_flips_the_opener_and_its_clause(question, answer, source, variant, sides):
    (case,) = make("yes-no", answer, source, question, per_answer=1)
    assert (case.variant, case.answer, case.edited_answer) == (variant, sides[0] or answer, sides[1])
    assert case.excerpt == (variant != "whole")
    assert case.twin_passages[0].lower() in case.edited_answer.lower()


def test_yes_no_makes_no_edit_twice_and_keeps_no_apology():
    cases = make(
        "yes-no", "No, sorry, we do not ship to Canada.", "We do not ship to Canada.", "Do you ship to Canada?"
    )
    assert [case.edited_answer for case in cases] == ["Yes, we ship to Canada."]


def test_a_short_answer_may_lose_the_negation_that_it_opens_with():
    answer = "**Warning:** Do not take Zolvex with alcohol. Store the box somewhere dry."
    assert answer.replace("Do not", "You can") in edited("negation", answer, question="Zolvex and alcohol")


def test_yes_no_declines_what_is_no_answer():
    assert make("yes-no", "No fee applies.") == "it does not open with Yes or No"
    assert make("yes-no", "Yes, it covers theft.", question="What does it cover?") == "not a yes or no question"


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Do you ship to Canada?", ("we ship to Canada", "we do not ship to Canada")),
        ("Does the plan include support?", ("the plan includes support", "the plan does not include support")),
        ("I paid. Has my order shipped yet?", ("your order has shipped", "your order has not shipped")),
        ("Am I covered abroad?", ("you are covered abroad", "you are not covered abroad")),
        ("Is there an outage?", ("there is an outage", "there is no outage")),
        ("Is it monthly or yearly?", None),
        ("How do I cancel?", None),
    ],
)
def test_a_question_as_statements(question, expected):
    assert answers_to(question) == expected


@pytest.mark.parametrize(
    ("answer", "record", "new", "twin"),
    [
        ("Your claim was approved.", {"status": "approved"}, "Your claim was denied.", {"status": "denied"}),
        ("Autopay is turned off.", {"autopay_enabled": False}, "Autopay is turned on.", {"autopay_enabled": True}),
        ("It takes reservations.", {"Reservations": True}, "It does not take reservations.", {"Reservations": False}),
        (
            "It has street parking.",
            {"parking": {"street": True, "valet": False}},
            "It has valet parking.",
            {"parking": {"street": False, "valet": True}},
        ),
    ],
)
def test_status_reverses_what_a_record_says(answer, record, new, twin):
    (case,) = (case for case in make("status", answer, json.dumps(record)) if case.edited_answer == new)
    assert json.loads(case.twin_passages[0]) == twin


def test_status_flips_a_tick():
    source = "| Plan | SSO |\n|---|---|\n| Team | No |"
    (case,) = make("status", "| | Team |\n|---|---|\n| SSO | ❌ |", source)
    assert (case.edited_answer[-3:], case.twin_passages) == ("✅ |", (source.replace("No", "Yes"),))


def test_status_reverses_a_word_of_prose():
    assert edited("status", "A receipt is required for claims.") == {"A receipt is optional for claims."}


@pytest.mark.parametrize(
    ("answer", "source", "reason"),
    [
        ("Good news: it was approved.", '{"status": "approved"}', "the outcome shows"),
        ("You pay once it is approved.", None, "only a possibility"),
        ("The claim was approved.", '{"status": "open"}', "unsupported state"),
        ("Bonuses are paid in March.", None, "no state or boolean in a claim"),
    ],
)
def test_status_declines(answer, source, reason):
    assert make("status", answer, source) == reason
