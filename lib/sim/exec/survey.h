/* What a register's 32 addresses have in common: one object, how far apart they lie, and whether
 * they are evenly spaced. Every access through the register can then be checked with a few scalar
 * operations, whatever constant it adds. The decoder says which accesses share a survey. */
#ifndef WARPSCHOOL_SIM_EXEC_SURVEY_H
#define WARPSCHOOL_SIM_EXEC_SURVEY_H

#include "sim/program.h"

#define UNEVEN UINT32_MAX

typedef struct {
    _Alignas(64) uint32_t distances[LANES]; /* from the lowest address; 0 for idle lanes */
    int64_t lowest;                         /* from the object's start */
    int64_t room;    /* the object's size less the greatest distance; 0 if there is no one object */
    uint32_t spread; /* every distance's bits */
    uint32_t step;   /* between neighbours in each half of the warp, or UNEVEN */
    uint32_t dense_step; /* between all neighbouring active lanes, or UNEVEN */
    uint32_t reach;      /* from the lowest lane's offset to the highest's place in the region */
    uint8_t *bytes;      /* the object's; lane 0's if it is local */
    Region *region;
    Object *object;
    uint32_t start, lane_stride; /* as in a Place */
    bool is_watched;             /* its loads, at least */
    bool is_watched_for_more;    /* than races */
} Survey;

ALWAYS_INLINE Survey *survey_at(Lanes *lanes, uint32_t at)
{
    return (Survey *)lanes32(lanes, at);
}

/* Whether every surveyed lane's access is aligned and within the object. */
ALWAYS_INLINE bool survey_admits(const Survey *survey, const Op *op, uint32_t size)
{
    int64_t from = survey->lowest + op->offset;
    return from >= 0 && from + size <= survey->room && !((from | survey->spread) & (size - 1));
}

ALWAYS_INLINE bool survey_watches_load(const Survey *survey, const Op *op)
{
    return op->flags & OP_CANNOT_RACE ? survey->is_watched_for_more : survey->is_watched;
}

/* These are for an access that the survey admits. */
ALWAYS_INLINE uint32_t survey_offset(const Survey *survey, const Op *op)
{
    return (uint32_t)(survey->lowest + op->offset);
}

ALWAYS_INLINE bool survey_is_defined(const Survey *survey, const Op *op, uint32_t size)
{
    return (size_t)survey_offset(survey, op) + survey->reach + size <=
           survey->region->defined_prefix;
}

/* Surveys the address operand of a load or store, in the active lanes. */
typedef void (*TakeSurvey)(Lanes *lanes, const Op *op, Survey *survey);
TakeSurvey survey_taker(VectorLevel level);

#endif
