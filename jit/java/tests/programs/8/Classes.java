import static support.Show.*;

public class Classes {
    interface Named {
        String PREFIX = "the ";

        default String name() { return PREFIX + "nameless"; }
        static String of(Named named) { return named.name(); }
    }

    interface Loud extends Named {
        default String name() { return Named.super.name() + "!"; }
    }

    interface Quiet extends Named {}

    static class Diamond implements Quiet, Loud {}

    static class Plain {
        public String name() { return "class wins"; }
    }

    static class Inherits extends Plain implements Loud {}

    abstract static class Animal implements Comparable<Animal>, Cloneable {
        static int count;
        String kind = "animal";
        int[] legs = {4};

        Animal() { show("constructing", sound(), ++count); }

        abstract String sound();
        private String secret() { return "animal secret"; }
        String reveal() { return secret(); }
        Animal self() { return this; }
        static String family() { return "animals"; }
        public int compareTo(Animal other) { return sound().compareTo(other.sound()); }
        protected Animal clone() throws CloneNotSupportedException { return (Animal) super.clone(); }
    }

    static class Dog extends Animal {
        String kind = "dog";

        String sound() { return "woof " + kind; }
        String secret() { return "dog secret"; }
        Dog self() { return this; }
        static String family() { return "dogs"; }
    }

    static class Puppy extends Dog {
        String sound() { return "small " + super.sound(); }
    }

    static class Here extends support.Elsewhere {
        String hidden() { return "ours"; }
        protected String shared() { return "ours"; }
    }

    private int field = 1;

    class Inner {
        private int field = 2;

        class Innermost {
            int sum() { return Classes.this.field++ + Inner.this.field; }
        }
    }

    static String pick(long x) { return "long"; }
    static String pick(Integer x) { return "Integer"; }
    static String pick(Object... x) { return "varargs " + x.length; }

    public static void main(String[] args) throws Exception {
        show(Named.of(new Diamond()), Named.of(new Inherits()), Named.of(new Quiet() {}));
        Animal animal = new Puppy();
        show(animal.sound(), animal.kind, ((Dog) animal).kind, animal.reveal(), animal.self() == animal, Dog.family(), Puppy.count);
        Animal twin = animal.clone();
        Comparable<Animal> comparable = twin;
        show(twin != animal, twin.legs == animal.legs, twin.getClass() == Puppy.class, comparable.compareTo(new Dog()));
        attempt(() -> new Classes().clone());

        show(new Here().both(), new Here().hidden());

        Classes outer = new Classes();
        show(outer.new Inner().new Innermost().sum(), outer.field);
        long captured = 40;
        class Local {
            long plus(int x) { return captured + x; }
        }
        Local anonymous = new Local() {
            final int extra;

            { extra = 100; }

            long plus(int x) { return super.plus(x) + extra; }
        };
        show(new Local().plus(2), anonymous.plus(2), pick(1), pick((Integer) 1), pick(), pick(1, 2));
        show(anonymous.getClass().getName(), anonymous.getClass().getSimpleName(), Local.class.getSimpleName(), Named.class, Dog.class);
        show(Puppy.class.getSuperclass(), Object.class.getSuperclass(), Named.class.isInstance(new Diamond()), int[].class.getComponentType());
        show(int.class, double.class.isPrimitive(), Dog.class.isInstance(null), null instanceof Dog);
        attempt(() -> Dog.class.cast("text"));
        Object plain = new Object();
        show(plain.toString().equals("java.lang.Object@" + Integer.toHexString(plain.hashCode())));
        int hash = System.identityHashCode(plain);
        System.gc();
        show(hash == plain.hashCode(), System.identityHashCode(null));
    }
}
