package p;

public class Wide {}
