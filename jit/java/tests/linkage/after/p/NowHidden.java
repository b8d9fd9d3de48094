package p;

class NowHidden { public NowHidden() {} }
