/* The loader and the JSON Schema are written apart; here they are held to the same keys. */
#include "tests/schemas/campaign/fixture.h"

/* An unknown key that is near no other makes the loader list all that it takes. */
static void expect_same_keys(const char *body, json_t *definition)
{
    const char *text = test_format("schema: evenarm.campaign/1\nname: t\n%s", body);
    struct error error;
    cr_assert_null(campaign_parse(text, strlen(text), "c", "/", &error));
    char *list = strstr(error.message, "it takes ");
    cr_assert(list, "%s", error.message);
    const json_t *properties = json_object_get(definition, "properties");
    size_t count = 0;
    for (char *key = strtok(list + strlen("it takes "), ", "); key; key = strtok(NULL, ", ")) {
        if (strcmp(key, "or") == 0)
            continue;
        cr_expect(json_object_get(properties, key), "the schema lacks %s", key);
        count++;
    }
    cr_expect_eq(count, json_object_size(properties), "%s", body);
}

Test(campaign, has_the_keys_of_its_json_schema)
{
    json_t *schema = scratch_read_json(test_source("schemas/json/campaign.schema.json"));
    const json_t *definitions = json_object_get(schema, "$defs");
    expect_same_keys("zzzzzz: 1", schema);
    expect_same_keys("arms: [{zzzzzz: 1}]", json_object_get(definitions, "arm"));
    expect_same_keys(ONE_ARM "cells: [{zzzzzz: 1}]", json_object_get(definitions, "cell"));
    expect_same_keys(ONE_ARM "metrics: {m: {zzzzzz: 1}}", json_object_get(definitions, "metric"));
}
