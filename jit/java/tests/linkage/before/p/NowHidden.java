package p;

public class NowHidden {}
