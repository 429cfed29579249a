"""English quantity words. A final * allows a plural, and _ joins the words of a phrase."""

ENDINGS = "s"
PERSON_ENDINGS = "ers ors ans ists ants ents men ees ese lis qis nis"

_ONES = "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMERALS: dict[float, str] = {
    **dict(enumerate(f"{_ONES} seventeen eighteen nineteen".split(), start=1)),
    **dict(zip(range(20, 100, 10), _TENS.split(), strict=True)),
    10: "ten tens",
    12: "twelve dozen*",
    20: "twenty scores",
    100: "hundred*",
    1e3: "thousand*",
    1e5: "lakh*",
    1e6: "million* mln",
    1e7: "crore*",
    1e9: "billion* bn",
    1e12: "trillion*",
}
FRACTIONS = {
    0.25: "quarter quarter_of_a a_quarter a_quarter_of_a",
    0.5: "half half_a a_half half_- a_half_-",
    0.75: "three_quarters_of_a three_-_quarters_of_a",
    **{integer + 0.5: f"{word}_and_a_half" for integer, word in enumerate(_ONES.split(), start=1)},
}

WORDS = {
    # Numbers
    "multiplier": "dozen hundred thousand lakh* million mln crore* billion bn trillion",
    "vague": "tens dozens scores hundreds thousands millions billions",
    "several": "several few many couple",
    "one": "a",
    "range": "to or - –",
    "between": "between",
    "at_least": "at_least no_fewer_than no_less_than not_less_than minimum_of",
    "more_than": """more_than over above upwards_of in_excess_of exceed* exceeded surpassed passed topped tops
        past""",
    "about": "about around some roughly approximately estimated an_estimated",
    "nearly": "nearly almost close_to near* neared nearing approaching",
    "at_most": "up_to as_many_as as_much_as as_high_as fewer_than less_than at_most no_more_than under",
    # Tolls. An `active` cue precedes the victims, a `passive` one is after, a `head` is their noun.
    "dead active": "kill* killing killed claimed_the_lives_of death_of deaths_of fatally_shot",
    "dead active passive": "shot_dead shot_to_death gunned_down",
    "dead passive": """killed died die dies dead perished drowned slain murdered massacred lost_their_lives
        lost_his_life lost_her_life to_death""",
    "dead head": "death* fatalities fatality dead",
    "dead head partial": "bodies corpses",
    "lives": "lives",
    "loss": "claim* claimed claiming cost* costing took taken taking lost",
    "injured active": "injure* injuring injured wound* wounding wounded hurt* hurting",
    "injured passive": "injured wounded hurt injuries",
    "injured head": "injuries injured wounded",
    "missing passive head": "missing unaccounted",
    "displaced active": "displace* displacing displaced evacuate* evacuating evacuated evacuation_of",
    "displaced passive": """displaced evacuated homeless evacuate fled flee lost_their_homes from_their_homes
        leave_their_homes without_shelter without_homes""",
    "displaced head": "evacuees displaced homeless",
    "toll": "toll number count total tally",
    "reaches": "to at is was of now reach reaches reached reaching hit* climbs rises stands",
    # Who or what is counted
    "people": "people person* others victims individuals",
    "person": """child children kid* women woman men man boy* girl* baby babies adult* teen* youth* civilian*
        soldier* troops police officer* crew member* staff personnel pupil* student* passenger* worker*
        driver* pilot* rebel* guard* marine* tourist* national* citizen* pilgrim* official* journalist*
        suspect* hostage* inmate* fan* employee* refugee* monk* nurse* resident* miner* firefighter* cop*
        recruit* patient*""",
    "unit": """% percent per_cent pct km kilometer* kilometre* mile* meter* metre* m cm mm feet foot ft inch
        inches acre* hectare* ton* tonne* kg kilogram* pound* liter* litre* gallon* barrel* degree* mph kph
        dollar* euro* crown* cent* point* magnitude second* minute* hour* day* week* month* year* decade*
        times""",
    "thing": """helicopter* container* tanker* computer* reactor* center* quarter* tower* floor* door* van*
        plan* plant* restaurant* tent* event* incident* accident* apartment* department* government* trees
        tremor* aircraft cattle sheep fish livestock""",
    "currency": "$ € £",
    "magnitude": "magnitude measuring measured",
    # Kinds of quantity
    "subset": "including include* included of_whom of_which of_them of_those of_these out_of",
    "subset among": "among",
    "severity": """seriously critically severely badly slightly lightly serious critical minor gravely alone
        instantly at_the_scene on_the_scene on_the_spot in_hospital""",
    "more": "another more further additional other others",
    "new": "new fresh",
    "by": "by",
    "from": "from",
    "change": """rose risen rise* rising up climbed jumped increased raised grew grown down fell lowered
        revised""",
    "earlier": """ago aftershock* last_year last_month last_summer last_winter last_spring last_autumn
        last_fall previous previously initially earlier_this_year earlier_this_month earlier_reports each_year
        every_year annually a_year per_year each_day every_day average separate separately similar
        unrelated""",
    "since": "since",
    "forecast": "could may might would will feared fear* expected predicted if",
    "denial": "denied denies deny denying not_true untrue false dismissed rejected",
    "aged": "age aged ages age_of",
    "old": "year_old years_old year_-_old year_-_olds month_-_old months_old years_of_age",
    "month": """january february march april may june july august september october november december jan feb
        aug sept sep oct nov dec""",
    "clock": "am pm a_._m p_._m o'clock gmt utc cet bst est edt et local_time",
    "when": "in since of until from by during a the",
    "label": """no flight route highway article section chapter number boeing airbus category level grade
        platform""",
    # Grammar
    "auxiliary": """is are was were be been being has have had got remain* remained still also now reported
        reportedly confirmed believed said thought known presumed feared found left listed so_far already""",
    "clause": """when after before as while but who which that where because although though said says say
        ; : " ( )""",
    "comma": ", — –",
    "and": "and or",
    "function": """the a an of in on at to for from by with into near during across his her their its it he
        she they we this these those than per not since until against about over out up off""",
}
