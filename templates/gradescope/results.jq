# From one student's grades.json to Gradescope's results.json. Gradescope wants a number for every
# test, so an exercise without a verdict gets 0 and says so.
def test(name; visibility): {
    name: name,
    score: (.score // 0),
    max_score: .points,
    status: (if .status == "passed" then "passed" else "failed" end),
    output: (if (.feedback // "") != "" then .feedback else .summary // "" end),
    visibility: visibility
};

.students[0]
| [.exercises[] | select(.score == null) | .name] as $ungraded
| {
    output: ($ungraded | map("NOT GRADED: \(.). See below, or ask your instructor.") | join("\n")),
    output_format: "text",
    test_output_format: "text",
    extra_data: {needs_attention: ($ungraded != []), notes},
    tests: [.exercises[] | .name as $exercise |
        if .parts != [] then .parts[] | test("\($exercise): \(.name)"; .visibility)
        elif .score == null then {points, summary} | test($exercise; "visible")
        else test($exercise; "visible") end],
    leaderboard: [.exercises[] | .name as $exercise | .parts[]
        | select(.cost != null and .visibility == "visible")
        | {name: "\($exercise): \(.name)", value: .cost, order: "asc"}]
}
