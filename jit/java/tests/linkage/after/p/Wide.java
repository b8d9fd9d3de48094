package p;

public class Wide { public String name() { return "wide"; } }
