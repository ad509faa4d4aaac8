# From one student's grades.json to Gradescope's results.json. Gradescope wants a number for every
# test, so an exercise without a verdict gets 0 and says so.
.students[0]
| [.exercises[] | select(.score == null) | .name] as $ungraded
| {
    output: ($ungraded | map("NOT GRADED: \(.). See below, or ask your instructor.") | join("\n")),
    output_format: "text",
    test_output_format: "text",
    extra_data: {needs_attention: ($ungraded != []), notes},
    tests: [.exercises[] | {
        name,
        score: (.score // 0),
        max_score: .points,
        status: (if .status == "passed" then "passed" else "failed" end),
        output: (if (.feedback // "") != "" then .feedback else .summary end),
        visibility: "visible"
    }]
}
