/** The workload ray-tracer.ir, function for function. */
public final class RayTracer {
    static final class Vec {
        final double x;
        final double y;
        final double z;

        Vec(double x, double y, double z) {
            this.x = x;
            this.y = y;
            this.z = z;
        }

        Vec plus(Vec other) {
            return new Vec(x + other.x, y + other.y, z + other.z);
        }

        Vec minus(Vec other) {
            return new Vec(x - other.x, y - other.y, z - other.z);
        }

        Vec times(Vec other) {
            return new Vec(x * other.x, y * other.y, z * other.z);
        }

        Vec scale(double factor) {
            return new Vec(x * factor, y * factor, z * factor);
        }

        double dot(Vec other) {
            return x * other.x + y * other.y + z * other.z;
        }

        double length() {
            return Math.sqrt(dot(this));
        }

        Vec unit() {
            return scale(1.0 / length());
        }

        Vec reflect(Vec normal) {
            return minus(normal.scale(dot(normal) * 2.0));
        }
    }

    static final class Ray {
        final Vec origin;
        final Vec direction;

        Ray(Vec origin, Vec direction) {
            this.origin = origin;
            this.direction = direction;
        }

        Vec pointAt(double distance) {
            return origin.plus(direction.scale(distance));
        }
    }

    static final class Hit {
        final Shape shape;
        final double distance;

        Hit(Shape shape, double distance) {
            this.shape = shape;
            this.distance = distance;
        }
    }

    abstract static class Shape {
        final Vec colour;
        final double reflectivity;

        Shape(Vec colour, double reflectivity) {
            this.colour = colour;
            this.reflectivity = reflectivity;
        }

        abstract Hit intersect(Ray ray);

        abstract Vec normal(Vec point);

        Vec colourAt(Vec point) {
            return colour;
        }
    }

    static final class Sphere extends Shape {
        final Vec centre;
        final double radius;

        Sphere(Vec centre, double radius, Vec colour) {
            super(colour, 0.4);
            this.centre = centre;
            this.radius = radius;
        }

        @Override
        Hit intersect(Ray ray) {
            Vec offset = centre.minus(ray.origin);
            double along = offset.dot(ray.direction);
            double discriminant = along * along - offset.dot(offset) + radius * radius;
            if (discriminant < 0.0) {
                return null;
            }
            double distance = along - Math.sqrt(discriminant);
            return distance > 0.0001 ? new Hit(this, distance) : null;
        }

        @Override
        Vec normal(Vec point) {
            return point.minus(centre).unit();
        }
    }

    static final class Floor extends Shape {
        final double height;

        Floor(double height, Vec colour) {
            super(colour, 0.2);
            this.height = height;
        }

        @Override
        Hit intersect(Ray ray) {
            double slope = ray.direction.y;
            return slope < -0.0001 ? new Hit(this, (height - ray.origin.y) / slope) : null;
        }

        @Override
        Vec normal(Vec point) {
            return new Vec(0.0, 1.0, 0.0);
        }

        @Override
        Vec colourAt(Vec point) {
            long square = (long) (Math.floor(point.x) + Math.floor(point.z));
            return (square & 1) == 1 ? colour.scale(0.25) : colour;
        }
    }

    static final class Light {
        final Vec position;
        final Vec colour;

        Light(Vec position, Vec colour) {
            this.position = position;
            this.colour = colour;
        }
    }

    static final class Scene {
        final Shape[] shapes = new Shape[5];
        final Light[] lights = new Light[2];
        final Vec eye = new Vec(0.0, 1.2, 0.0);

        Scene() {
            shapes[0] = new Floor(0.0, new Vec(0.9, 0.9, 0.9));
            addSphere(1, 0.0, 5.0, 1.0, new Vec(0.9, 0.2, 0.2));
            addSphere(2, -1.8, 4.5, 0.7, new Vec(0.2, 0.9, 0.2));
            addSphere(3, 1.5, 3.8, 0.5, new Vec(0.2, 0.2, 0.9));
            addSphere(4, 2.5, 8.0, 2.0, new Vec(0.8, 0.8, 0.3));
            addLight(0, new Vec(-4.0, 6.0, 0.0), 0.7);
            addLight(1, new Vec(5.0, 4.0, 1.0), 0.4);
        }

        void addSphere(int index, double x, double z, double radius, Vec colour) {
            shapes[index] = new Sphere(new Vec(x, radius, z), radius, colour);
        }

        void addLight(int index, Vec position, double brightness) {
            lights[index] = new Light(position, new Vec(brightness, brightness, brightness));
        }

        Hit nearest(Ray ray) {
            Hit nearest = null;
            for (Shape shape : shapes) {
                Hit hit = shape.intersect(ray);
                if (hit != null && (nearest == null || hit.distance < nearest.distance)) {
                    nearest = hit;
                }
            }
            return nearest;
        }

        Vec illuminate(Vec point, Vec normal) {
            Vec total = new Vec(0.1, 0.1, 0.1);
            for (Light light : lights) {
                Vec offset = light.position.minus(point);
                Vec direction = offset.unit();
                double incidence = direction.dot(normal);
                if (incidence > 0.0) {
                    Hit obstacle = nearest(new Ray(point, direction));
                    if (obstacle == null || obstacle.distance > offset.length()) {
                        total = total.plus(light.colour.scale(incidence));
                    }
                }
            }
            return total;
        }

        Vec trace(Ray ray, int bounces) {
            Hit hit = nearest(ray);
            if (hit == null) {
                return new Vec(0.3, 0.5, 0.8);
            }
            Shape shape = hit.shape;
            Vec point = ray.pointAt(hit.distance);
            Vec normal = shape.normal(point);
            Vec colour = shape.colourAt(point).times(illuminate(point, normal));
            if (bounces > 0) {
                Vec seen = trace(new Ray(point, ray.direction.reflect(normal)), bounces - 1);
                return colour.plus(seen.scale(shape.reflectivity));
            }
            return colour;
        }

        long pixel(double across, double down) {
            Vec colour = trace(new Ray(eye, new Vec(across, -down, 1.0).unit()), 3);
            return channel(channel(channel(0, colour.x), colour.y), colour.z);
        }
    }

    static double screen(long index, long count) {
        return (index + 0.5) / count - 0.5;
    }

    static long channel(long packed, double level) {
        return packed << 8 | (long) (Math.min(level, 1.0) * 255.0);
    }

    public static void main(String[] args) {
        long size = Long.parseLong(args[0]);
        Scene scene = new Scene();
        long sum = 0;
        for (long row = 0; row < size; row++) {
            double down = screen(row, size);
            for (int column = 0; column < 64; column++) {
                sum = sum * 31 + scene.pixel(screen(column, 64), down);
            }
        }
        System.out.println("checksum " + sum);
    }
}
