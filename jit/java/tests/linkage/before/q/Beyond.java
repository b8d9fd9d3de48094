package q;

public class Beyond extends p.Narrow { public String name() { return "beyond"; } }
