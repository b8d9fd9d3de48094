import static support.Show.*;

import com.google.gson.*;
import com.google.gson.stream.*;
import java.io.*;
import java.util.*;

public class WithGson {
    public static void main(String[] args) throws Exception {
        JsonObject tree = JsonParser.parseString("{a: [1, 2.5e3, \"\\u00e9<\"], 'b': {c: null, d: true}}").getAsJsonObject();
        tree.addProperty("big", new java.math.BigDecimal("1e40"));
        show(tree, tree.getAsJsonArray("a").get(1).getAsInt(), tree.deepCopy().equals(tree));
        Gson gson = new GsonBuilder().setPrettyPrinting().serializeNulls().create();
        show(gson.toJson(tree), Arrays.toString(gson.fromJson("[3, 4]", int[].class)));
        attempt(() -> JsonParser.parseString("{\"a\": [1,"));
        try (JsonReader reader = new JsonReader(new StringReader("[12345678901234, \"x\"]"))) {
            reader.beginArray();
            show(reader.nextLong(), reader.getPath(), reader.peek());
            attempt(reader::nextBoolean);
        }
    }
}
